package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// These are the programs of the table that a registry has under their own names. Under any other name it may have a stranger's package.
var (
	onNpm = strings.Fields(`npm pnpm yarn bun deno corepack tsc vue-tsc tsgo svelte-check tsx ts-node vite-node zx jiti nodemon jest vitest mocha karma ava c8 nyc playwright cypress
		eslint prettier stylelint oxlint oxfmt biome dprint ultracite markdownlint markdownlint-cli2 cspell knip depcheck madge publint attw commitlint pyright basedpyright
		rollup rolldown esbuild tsup tsdown unbuild swc babel webpack vite next nuxt astro ng parcel rspack rsbuild storybook docusaurus vitepress svelte-kit wasm-pack buf
		typedoc tsd ts-prune jscpd sort-package-json size-limit react-scripts nuxi drizzle-kit vsce turbo nx lerna changeset lint-staged husky lefthook prisma cross-env rimraf del-cli shx vercel netlify wrangler firebase serverless cdk`)
	onPyPI = strings.Fields(`pip uv poetry pdm hatch pipenv twine pytest coverage tox nox mypy ruff black isort flake8 pylint pyright basedpyright ty pyrefly
		virtualenv pyflakes pycodestyle autopep8 yapf interrogate mdformat invoke alembic mkdocs maturin bandit pyupgrade autoflake pydocstyle vulture deptry codespell typos yamllint zizmor pre-commit prek playwright`)
)

// packaged are the packages of npm whose program has another name.
var packaged = map[string]string{
	"@biomejs/biome": "biome", "@playwright/test": "playwright", "@angular/cli": "ng", "@commitlint/cli": "commitlint", "@changesets/cli": "changeset",
	"@vscode/vsce": "vsce", "@swc/cli": "swc", "@rspack/cli": "rspack", "@arethetypeswrong/cli": "attw", "markdownlint-cli": "markdownlint", "webpack-cli": "webpack",
}

// programOfModule is the entry that speaks of python -m NAME, or "".
func programOfModule(name Word) Word {
	if slices.Contains(onPyPI, string(name)) || name.Is("unittest", "doctest", "venv", "py_compile", "compileall", "json.tool") {
		return name
	}
	return map[Word]Word{"build": "pyproject-build", "pre_commit": "pre-commit", "sphinx": "sphinx-build"}[name]
}

// programOfScript is the entry that speaks of a script such as node_modules/jest/bin/jest.js, or "".
func programOfScript(script Word) Word {
	dir, file := path.Split(strings.TrimPrefix(string(script), "./"))
	name := strings.TrimSuffix(file, path.Ext(file))
	if slices.Contains(onNpm, name) && Word(dir).Is("node_modules/.bin/", "node_modules/"+name+"/bin/", "node_modules/"+name+"/", "node_modules/typescript/bin/") {
		return Word(name)
	}
	return ""
}

// readTool is for npx and its like, which download the program if the project lacks it.
func readTool(p *parser) {
	if len(p.Commands) == 0 {
		p.unknown()
		return
	}
	name, pinned := string(p.Commands[0][0]), false
	if at := strings.LastIndex(name, "@"); at > 0 {
		name, pinned = name[:at], true
	}
	name = cmp.Or(packaged[name], name)
	tool := lookUp(name)
	if tool == nil {
		return
	}
	p.Commands[0] = slices.Concat([]Word{Word(name)}, p.Commands[0][1:])
	isItself := slices.Contains(onNpm, name)
	switch runner := Word(p.Path[0]); {
	case runner.Is("uvx", "uv", "pipx"):
		isItself = slices.Contains(onPyPI, name)
	case runner.Is("go", "pnpm", "yarn"): // these download nothing
		isItself = true
	}
	if !isItself {
		p.unknown()
	}
	if !isItself || pinned {
		p.Effects |= install
	}
}
