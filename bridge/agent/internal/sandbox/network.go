package sandbox

import (
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
)

// registries serve packages for the common languages.
var registries = strings.Fields(`proxy.golang.org sum.golang.org registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io pypi.org files.pythonhosted.org
	crates.io index.crates.io static.crates.io rubygems.org index.rubygems.org repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org
	api.nuget.org repo.packagist.org repo.hex.pm pub.dev`)

// mirrorVariables name the registries that a user has in place of those.
var mirrorVariables = strings.Fields(`GOPROXY npm_config_registry NPM_CONFIG_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX_URL UV_DEFAULT_INDEX`)

// mirrorSetting matches a line that does so in the settings of npm, pip or Go.
var mirrorSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(?:(?:@[\w.-]+:)?registry|(?:extra[-_])?index[-_]url|GOPROXY)\s*=(.*)`)
})

// mirrors reads no file of the project's, which a confined command could write.
func mirrors(getenv func(string) string) (hosts []string) {
	var addresses string
	for _, variable := range mirrorVariables {
		addresses += " " + getenv(variable)
	}
	home, settings := getenv("HOME"), configHome(getenv)
	for _, file := range []string{home + "/.npmrc", home + "/.pip/pip.conf", settings + "/pip/pip.conf", "/etc/pip.conf", settings + "/go/env"} {
		text, _ := os.ReadFile(file) // most are missing
		for _, setting := range mirrorSetting().FindAllSubmatch(text, -1) {
			addresses += " " + string(setting[1])
		}
	}
	for address := range strings.FieldsFuncSeq(addresses, func(r rune) bool { return strings.ContainsRune(",| \t\r\"", r) }) {
		if parsed, err := url.Parse(address); err == nil && CheckHost(parsed.Hostname()) == nil {
			hosts = append(hosts, parsed.Hostname())
		}
	}
	return hosts
}

var hostName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\*\.)?[\w-]+(\.[\w-]+)+$|^[a-zA-Z][\w-]*$`)
})

// CheckHost refuses what is no host, and this machine's loopback, where the daemon listens.
func CheckHost(host string) error {
	address, _ := netip.ParseAddr(host)
	switch name := strings.ToLower(host); {
	case !hostName().MatchString(host):
		return fmt.Errorf("%q is no host: give a name such as nexus.example.com or *.example.com, with no scheme or port", host)
	case address.IsLoopback() || address.IsUnspecified() || name == "localhost" || strings.HasSuffix(name, ".localhost"):
		return fmt.Errorf("%s cannot be reached from the sandbox, which has a loopback of its own", host)
	}
	return nil
}
