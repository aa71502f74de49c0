package origin

import (
	"cmp"
	"os"
)

// run is a job of a CI service.
type run struct{ actor, commit, branch, link string }

func ciRun() run {
	env := os.Getenv
	switch {
	case env("GITHUB_ACTIONS") == "true":
		job := run{actor: env("GITHUB_ACTOR"), commit: env("GITHUB_SHA"), branch: cmp.Or(env("GITHUB_HEAD_REF"), env("GITHUB_REF_NAME"))}
		if env("GITHUB_RUN_ID") != "" {
			job.link = cmp.Or(env("GITHUB_SERVER_URL"), "https://github.com") + "/" + env("GITHUB_REPOSITORY") + "/actions/runs/" + env("GITHUB_RUN_ID")
		}
		return job
	case env("GITLAB_CI") == "true":
		return run{actor: env("GITLAB_USER_LOGIN"), commit: env("CI_COMMIT_SHA"), branch: env("CI_COMMIT_REF_NAME"), link: cmp.Or(env("CI_JOB_URL"), env("CI_PIPELINE_URL"))}
	}
	return run{}
}
