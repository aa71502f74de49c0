package credential

import (
	"encoding/base64"
	"encoding/pem"
	"math/rand/v2"
	"strings"
	"testing"
)

// places has § where a credential stands.
var places = []string{
	"DB_PASS=§ ./migrate", "export SECRET_KEY_BASE=§", "PGPASSWORD=§ psql", "MYSQL_PWD='§' mysql", "sudo env API_KEY=\"§\" make", "PASS=§", "+AUTH_TOKEN=§",
	"docker run -e POSTGRES_PASSWORD=§ postgres", "kubectl create secret generic db --from-literal=password=§", "helm install --set db.password=§,db.user=app x",
	"deploy --password §", "deploy --password=§", "deploy --api-key '§'", "npm run x -- --token §", "sudo -u app deploy --client-secret §", "keytool -storepass §",
	"bash -lc 'deploy --password §'", "ssh db 'mysql -uroot -p§ shop'", "docker exec db mysql -p'§'", "mysqldump -p§ shop",
	"curl -u admin:§ https://x", "curl --user 'admin:§' x", "curl -su admin:§ x", "curl -uadmin:§ x", "sshpass -p § ssh -p 22 h", "docker login -u me -p §",
	"redis-cli -a § ping", "gh secret set X --body §", "openssl rsa -passin pass:§", "aws configure set aws_secret_access_key §",
	"kubectl create secret generic db --from-literal=url=§", "curl --oauth2-bearer § x", "useradd -p § bob", "security unlock-keychain -p §",
	"git clone https://§@host/a.git", "psql postgres://app:§@db/shop", "URL='redis://:§@cache:6379/0'", "curl 'https://x/?a=1&access_token=§&b=2'",
	`password   = "§"`, "password = §", "    client-key-data: §", "+  password: §", `{"user":"a","apiKey":"§"}`, `{ "password": "§" }`, `curl -d '{"password": "§"}'`,
	`curl -d "{\"password\":\"§\"}"`, "'secret' => '§',", `os.environ["API_KEY"] = "§"`, `const token = "§";`, `token: str = "§"`, "<password>§</password>",
	"- name: DB_PASSWORD\n  value: §", "Server=db;User Id=sa;Password=§;", "//registry.npmjs.org/:_authToken=§", "ENV DB_PASSWORD §",
	"ALTER USER app WITH PASSWORD '§';", "CREATE USER a IDENTIFIED BY '§';",
	"curl -H 'Authorization: Bearer §'", "Authorization: Basic §", `{"Authorization": "token §"}`, `curl -H "X-Api-Key: §"`,
	"TOKEN=§; curl -H \"Authorization: Bearer $TOKEN\" x", "it's done; password='§'", "- **Password:** §", "PASSWORD=$'§'", "TOKEN=§ ./run && echo $TOKEN",
	"curl -b sid=§ x", "curl -sb 'a=1:2; sid=§' x", `bash -lc "curl --cookie 'a=b;sid=§' x"`, "curl -H 'Cookie: a=" + strings.Repeat("b~", 400) + "; sid=§' x", `{"Cookie": "a=b; sid=§"}`,
	"htpasswd -b .htpasswd bob §", `sudo htpasswd -B -C 10 -cb "$FILE" "bob" '§'`, "htpasswd -nbB bob § > users", "sqlplus scott/§", "sqlplus -S 'scott/§@//db:1521/x' @a.sql", "rman target sys/§@db",
	"vault login §", "vault login -address https://v -no-print §", "bash -lc 'vault login §'", "redis-cli -h cache -p 6380 AUTH §", "redis-cli auth app '§'",
	`const API_KEY: &str = "§";`, `var apiKey string = "§"`, `api_key: Optional[str] = "§"`, "SECRET_KEY = b'§'", "deploy --password \\\n  §",
	`sql.Open("mysql", "app:§@tcp(db:3306)/shop")`, "CREATE USER a IDENTIFIED WITH mysql_native_password BY '§'", "uv publish -u me -p §",
	"db.example.com:5432:shop:app:§", "+*:*:*:postgres:§", "echo 'db:5432:*:app:§' >> ~/.pgpass",
}

func random(rng *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(text)
}

const alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

func wantMasked(t *testing.T, place, secret string) {
	t.Helper()
	text := strings.ReplaceAll(place, "§", secret)
	got := Redact(text)
	for _, run := range runs(secret, Span{0, len(secret)}) {
		if part := run.of(secret); len(part) > 3 && strings.Contains(got, part) {
			t.Errorf("%q is shown as %q", text, got)
			return
		}
	}
}

func TestAValueIsMaskedByItsPlace(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, place := range places {
		secrets := []string{"hunter2", "Wint3r!Snow=fall", "3f2504e0-4f89-11d3-9a0c-0305e82c3301"}
		if !strings.HasPrefix(place, "aws") {
			secrets = append(secrets, "swordfish")
		}
		for range 20 {
			secrets = append(secrets, random(rng, alphanumeric, 20))
		}
		for _, secret := range secrets {
			wantMasked(t, place, secret)
		}
		if once := Redact(strings.ReplaceAll(place, "§", "hunter2")); Redact(once) != once {
			t.Errorf("%q changes again, to %q", once, Redact(once))
		}
	}
	for _, place := range []string{"use Bearer §", "STRIPE_KEY=§", "DB_PASSWORD_PROD=§", "machine h login a password §", "connecting with password: §", "数据库密码：§", "P_TOKEN=§; echo $P_TOKEN | docker login -u me",
		"echo § | sudo -S make", "define('DB_PASSWORD', '§');", `setPassword("§")`, "the password is §", "password: |\n  §\n", "Cookie: a=b; sid=§",
		"JWT=§ ./x", `curl -H "Authorization: Api-Key §"`, "printf '%s' '§' | gh secret set X", "echo § | npx wrangler secret put X",
		"docker exec db sqlplus system/§", "kubectl exec cache -- redis-cli AUTH §"} {
		wantMasked(t, place, "hunter2")
		wantMasked(t, place, "3f2504e0-4f89-11d3-9a0c-0305e82c3301")
	}
	for _, place := range []string{"PASSWORD='§'", `password: "§"`, "export TOKEN='§'", "curl -u 'a:§'"} {
		wantMasked(t, place, "correct horse; battery & (staple)")
		wantMasked(t, place, "芝麻开门")
	}
	for _, place := range []string{`process.env.API_KEY || "§"`, `let token = String::from("§");`, "API_KEY =\n  '§'", "variable \"db_password\" {\n  default = \"§\"", "API_KEYS=§",
		"cargo login §", "fly secrets set STRIPE=§", "az keyvault secret set -n a --value §", "gh auth login --with-token <<< §"} {
		wantMasked(t, place, "9f86d081884c7d659a2feaa0c55ad015")
	}
	wantMasked(t, "deploy --password '§'", "correct horse&b4ttery")
	wantMasked(t, "smtp_pass: §\n", "abcd efgh ijkl mnop")
	wantMasked(t, "psql 'postgres://app:§@db/shop'", "left&over;more/some@what")
}

func TestOnlyTheCredentialIsMasked(t *testing.T) {
	for text, want := range map[string]string{
		"curl -u admin:hunter2 https://x/y":       "curl -u admin:••• https://x/y",
		"sqlplus scott/tiger@prod @drop/all.sql":  "sqlplus scott/•••@prod @drop/all.sql",
		"htpasswd -b users bob pw; reboot":        "htpasswd -b users bob •••; reboot",
		"curl -b a=b; PATH=bin2 ls":               "curl -b a=•••; PATH=bin2 ls",
		"Cookie: a=b; X=reboot; $X":               "Cookie: •••=•••; X=reboot; $X",
		"curl -b 'a=b'; reboot":                   "curl -b 'a=•••'; reboot",
		"mysql -uroot -phunter2 shop":             "mysql -uroot -p••• shop",
		"sshpass -p a1 ssh -p 2222 h":             "sshpass -p ••• ssh -p 2222 h",
		"eval TOKEN='abc python3'":                "eval TOKEN='••• python3'",
		`sh -c password="abc; python3"`:           `sh -c password="•••; python3"`,
		"ssh h deploy --password 'abc;python3 x'": "ssh h deploy --password '•••;python3 x'",
		"echo token='abc; python3' | sh":          "echo token='•••; python3' | sh",
		"anything --password 'abc; reboot'":       "anything --password '•••; reboot'",
		"PASSWORD=abc;reboot":                     "PASSWORD=•••;reboot",
		"PASSWORD=\"a$(reboot)\" x":               "PASSWORD=\"•••$(reboot)\" x",
		"curl x?token=abc&user=me":                "curl x?token=•••&user=me",
		"https://app:p!w=d@db.example:5432/a@b":   "https://app:•••!•••=•••@db.example:5432/a@b",
		"https://good.example@evil.example/x":     "https://•••.•••@evil.example/x",
		"sh -c 'TOKEN=abc;reboot'":                "sh -c 'TOKEN=•••;reboot'",
		"su -c 'TOKEN=abc;reboot'":                "su -c 'TOKEN=•••;reboot'",
		"docker exec c sh -c 'TOKEN=abc;reboot'":  "docker exec c sh -c 'TOKEN=•••;reboot'",
		"Authorization: Bearer abc && rm -r data": "Authorization: Bearer ••• && rm -r data",
	} {
		if got := Redact(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAMaskHidesNothingThatWouldRun(t *testing.T) {
	for _, text := range []string{
		"PASSWORD=python3; $PASSWORD", "TOKEN=reboot; sudo \"${TOKEN}\"", "TOKEN='rm -r data'; eval $TOKEN", "TOKEN=reboot; bash -c \"$TOKEN\"", "TOKEN=reboot; printenv TOKEN | sh",
		"TOKEN=data2; rm -r /srv/$TOKEN", "TOKEN=production; dropdb $TOKEN", "TOKEN=python3; A_TOKEN=$TOKEN; $A_TOKEN", "TOKEN=python3; X=$TOKEN; $X", "TOKEN=reboot\n$TOKEN",
		"TOKEN=python3; ssh h $TOKEN", "TOKEN=python3; echo $TOKEN | sh", "TOKEN=reboot; x=TOKEN; ${!x}", "password: `python3`", "TOKEN=x/../../bin/reboot make",
		"alias token='rm -r data'", "rm -r -- --password data2", "rm token=data2", "sudo -p --password reboot", "env -u token: python3", "TOKEN= python3 x",
		`echo "password="; reboot; echo "x"`, "echo \"\npassword=\"; reboot; echo \"x\"", "curl http://a:;reboot;@x", "ssh h curl 'http://a:;reboot;@x'", "su -c 'curl http://a:;reboot;@x'", "kubectl delete ns password: production",
		"GIT_ASKPASS=./steal2 git pull", "PASSWORD_COMMAND=python3 x", "deploy --password-file secrets2", "deploy --password --force", "docker run -p 80:80 -u 1000:1000 x",
		"mysql -p shop2", "kubectl delete secret db2", "gcloud secrets delete --secret=prod-db", "ssh://git@host/a", "https://host:8443/a@b", "PWD=/srv/a2 make",
		"API_KEY=$OTHER_KEY x", "deploy --token \"${CI_TOKEN}\"", "token: ${{ secrets.TOKEN }}", "PRIVATE_KEY=~/.ssh/id_ed25519",
		"curl -b cookies.txt x", "htpasswd -c users bob", "htpasswd -C 10 -b users bob", "sqlplus / as sysdba", "sqlplus /nolog @dir/drop2.sql", "redis-cli -c DEL auth sessions2", "vault login -method=ldap username=bob2",
		"vault login $(python3 x)", "vault login; python3", "env -u vault -u login python3", "sudo -u sqlplus bin/python3", "Run vault login first", "fe80:1234:a:b:c:d", "a:5432:b:user:c/reboot",
		"dropdb --no-password shop2", "dropdb --password production", "ansible-playbook --ask-become-pass wipe.yml", "aws s3api delete-object --key backups/2024.tar",
		"git branch -D fix-token release-2024", "kubectl delete secret api-token prod-db2", "docker run -e API_KEY shop:v2", "docker push example.com/auth:v1.2.3",
		"git push origin auth:release-2", "REQUIRE_TOKEN=0 ./x", `"jsonwebtoken": "^9.0.2"`, `grep TOKEN a || "python3"`, "docker login 123456789012.dkr.ecr.us-east-1.amazonaws.com",
		"--- PASS: TestLogin2 (0.01s)", "password = getpass()", "token = new_token", "password: string;", "if password == other2 {", "max_tokens=4096", "Reset the password for alice",
	} {
		if got := Redact(text); got != text {
			t.Errorf("%q is shown as %q", text, got)
		}
	}
}

// The keys are put together here, so that no scanner takes them for real.
func TestKnownKeysAreMaskedAnywhere(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	const hex = "0123456789abcdef"
	for _, key := range [][2]string{
		{"ghp_", random(rng, alphanumeric, 30)}, {"shpat_", random(rng, hex, 32)}, {"lin_api_", random(rng, alphanumeric, 40)}, {"dp.pt.", random(rng, alphanumeric, 43)},
		{"pul-", random(rng, hex, 40)}, {"SK", random(rng, hex, 32)}, {"sq0atp-", random(rng, alphanumeric, 22)}, {"AKIA", random(rng, alphanumeric[:26], 16)},
		{"https://hooks.slack.com/services/T01/B02/", random(rng, alphanumeric, 24)},
	} {
		for _, place := range []string{"§", "+§", "deploy § now", `["§"]`, "x=§;"} {
			wantMasked(t, strings.ReplaceAll(place, "§", key[0]+"§"), key[1])
		}
	}
	for _, r := range rules() {
		r.compiled()
	}
}

func TestEveryLineOfAPrivateKeyIsMasked(t *testing.T) {
	der := make([]byte, 2350)
	_, _ = rand.NewChaCha8([32]byte{}).Read(der)
	key := string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE " + "KEY", Bytes: der, Headers: map[string]string{"Proc-Type": "4,ENCRYPTED"}}))
	body := base64.StdEncoding.EncodeToString(der)
	for name, text := range map[string]string{
		"whole": key, "its start": key[:1000], "its end": key[len(key)-1000:], "JSON": strings.ReplaceAll(key, "\n", `\n`),
		"a log": strings.ReplaceAll(key, "\n", "\r\nweb-1 | "), "a diff": strings.ReplaceAll(key, "\n", "\n+"),
	} {
		got := Redact(text)
		for i := 0; i+16 <= len(body); i++ {
			if strings.Contains(got, body[i:i+16]) {
				t.Errorf("%s: %s is shown", name, body[i:i+16])
				break
			}
		}
	}
}

func TestOnlyALikelyCredentialRaisesAnAlarm(t *testing.T) {
	if !Holds(`DB_PASSWORD = "hunter2"`) || Holds(`password = "example"`) || Holds(`password = os.environ["DB_PASSWORD"]`) {
		t.Error("want an alarm for the first alone")
	}
}

func TestMasksAreInOrderInAnyText(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	pieces := strings.Split("vault login |sqlplus |a/|-b|h:5432:d:u:|password|--token|Bearer|Cookie|Authorization|echo|curl|mysql|-u|-p|https://|@|:|=|==| | |\n|'|\"|\\|`|$|${|*|(|;|,|<|>|is|value|a1B2c3D4e5F6g7H8i9|ghp_|密码：|\xff|-BEGIN |-END |PRIVATE KEY", "|")
	for range 50_000 {
		var text string
		for range 1 + rng.IntN(8) {
			text += pieces[rng.IntN(len(pieces))]
		}
		end := 0
		for _, mask := range Find(text) {
			if mask.Start < end || strings.ContainsAny(mask.of(text), wordEnds+"$/") {
				t.Fatalf("%q has the mask %v", text, mask)
			}
			end = mask.End
		}
	}
}

func BenchmarkFind(b *testing.B) {
	rng := rand.New(rand.NewPCG(5, 6))
	for name, text := range map[string]string{
		"command": "cd /home/dev/project && git commit -am 'Fix the cart' && go test ./...",
		"names":   strings.Repeat("token_id=", 1<<17), "settings": strings.Repeat("key:", 1<<18), "addresses": strings.Repeat("a://", 1<<18),
		"base64": random(rng, alphanumeric+"+/", 1<<20), "options": "curl " + strings.Repeat("-u '", 1<<18), "keys": strings.Repeat("-END PRIVATE KEY", 1<<16),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Find(text)
			}
		})
	}
}
