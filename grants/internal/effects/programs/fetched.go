package programs

import (
	"cmp"
	"slices"
	"strings"
)

// These are the programs of the table that a registry has under their own names. Under any other name it may have a stranger's package.
var (
	onNpm = strings.Fields(`npm pnpm yarn bun deno corepack tsc vue-tsc tsgo svelte-check tsx ts-node vite-node zx jiti nodemon jest vitest mocha karma ava c8 nyc playwright cypress
		eslint prettier stylelint oxlint oxfmt biome dprint ultracite markdownlint markdownlint-cli2 cspell knip depcheck madge publint attw commitlint pyright basedpyright
		rollup rolldown esbuild tsup tsdown unbuild swc babel webpack vite next nuxt astro ng parcel rspack rsbuild storybook docusaurus vitepress svelte-kit wasm-pack buf
		turbo nx lerna changeset lint-staged husky lefthook prisma cross-env rimraf del-cli shx vercel netlify wrangler firebase serverless cdk`)
	onPyPI = strings.Fields(`pip uv poetry pdm hatch pipenv twine pytest coverage tox nox mypy ruff black isort flake8 pylint pyright basedpyright ty pyrefly
		mkdocs maturin bandit pyupgrade autoflake pydocstyle vulture deptry codespell typos yamllint zizmor pre-commit prek playwright`)
)

// packaged are the packages of npm whose program has another name.
var packaged = map[string]string{
	"@biomejs/biome": "biome", "@playwright/test": "playwright", "@angular/cli": "ng", "@commitlint/cli": "commitlint", "@changesets/cli": "changeset",
	"@swc/cli": "swc", "@rspack/cli": "rspack", "@arethetypeswrong/cli": "attw", "markdownlint-cli": "markdownlint", "webpack-cli": "webpack",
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
