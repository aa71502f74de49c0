package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

const (
	projectsFile = "projects.json"
	// maxProjects is the most that a sync may list.
	maxProjects = 200
)

// validName can stand before the colon of a subject. It is compiled when needed: that takes 5 ms, which every hook would pay.
func validName(name string) bool {
	return regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,59}$`).MatchString(name)
}

// Project is a folder in which mail may start a task.
type Project struct {
	Name string `json:"name"`
	Setup
}

// is ignores case, since a phone capitalizes a subject.
func (p Project) is(name string) bool { return strings.EqualFold(p.Name, name) }

// Projects returns the listed projects.
func (h Home) Projects() ([]Project, error) {
	projects, err := readJSON[[]Project](h.file(projectsFile))
	if errors.Is(err, os.ErrNotExist) {
		return []Project{}, nil
	}
	return projects, err
}

// AddProject lists a project, or replaces the entry of that name and folder. With no name, it has its folder's.
func (h Home) AddProject(ctx context.Context, p Project) (_ Project, err error) {
	p.Setup, err = p.Resolve(ctx)
	if err != nil {
		return p, err
	}
	p.Name = cmp.Or(p.Name, projectName(p.Dir))
	if !validName(p.Name) || slices.ContainsFunc([]string{"re", "fw", "fwd", "回复", "答复", "转发"}, p.is) {
		return p, fmt.Errorf("%q cannot begin a subject as a project's name: give --name one word, of letters, digits and . _ -", p.Name)
	}
	return p, h.editProjects(ctx, func(projects []Project) ([]Project, error) {
		switch i := slices.IndexFunc(projects, func(other Project) bool { return other.is(p.Name) }); {
		case i >= 0 && projects[i].Dir != p.Dir:
			return nil, fmt.Errorf("%s is already the name of %s: remove that project, or give another --name", p.Name, projects[i].Dir)
		case i >= 0:
			return slices.Replace(projects, i, i+1, p), nil
		case len(projects) >= maxProjects:
			return nil, fmt.Errorf("a runner lists at most %d projects", maxProjects)
		}
		return append(projects, p), nil
	})
}

// RemoveProject unlists a project. Its sessions go on.
func (h Home) RemoveProject(ctx context.Context, name string) error {
	return h.editProjects(ctx, func(projects []Project) ([]Project, error) {
		i := slices.IndexFunc(projects, func(p Project) bool { return p.is(name) })
		if i < 0 {
			return nil, fmt.Errorf("no project is called %q; 'mayi projects list' shows them", name)
		}
		return slices.Delete(projects, i, i+1), nil
	})
}

// editProjects also has a runner that is up tell the daemon.
func (h Home) editProjects(ctx context.Context, edit func([]Project) ([]Project, error)) error {
	if err := os.MkdirAll(h.State, 0o700); err != nil {
		return err
	}
	lock := flock.New(h.file("projects.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	projects, err := h.Projects()
	if err == nil {
		projects, err = edit(projects)
	}
	if err == nil {
		err = writeJSON(h.file(projectsFile), projects)
	}
	if err == nil {
		_, _ = h.call(ctx, call{Sync: true}) // else its next sync does
	}
	return err
}
