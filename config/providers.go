package config

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

const (
	oauthMicrosoft = "microsoft"
	oauthGoogle    = "google"
)

// Provider is what mayi knows of a mail service.
type Provider struct {
	// Name is the short name that 'mayi init --provider' takes.
	Name string
	// Domains are those of its own addresses. It may host others.
	Domains    []string
	SMTP, IMAP Endpoint
	// OAuth is its preset for OAuth.Provider, if it has one. With OAuthOnly it takes no passwords.
	OAuth     string
	OAuthOnly bool
	// Help says how to get what it takes as a login, in English and in Chinese.
	Help, HelpChinese string
}

// Providers lists the services that mayi has presets for.
func Providers() []Provider {
	return []Provider{{
		Name: "gmail", Domains: []string{"gmail.com", "googlemail.com"},
		SMTP: smtps("smtp.gmail.com"), IMAP: imaps("imap.gmail.com"), OAuth: oauthGoogle,
		Help:        "Gmail takes an app password, not the account's own. Turn on 2-step verification, then make one at https://myaccount.google.com/apppasswords",
		HelpChinese: "Gmail 需要应用专用密码，而非账号密码。请先开启两步验证，再到 https://myaccount.google.com/apppasswords 生成。",
	}, {
		Name: "microsoft", Domains: []string{"outlook.com", "hotmail.com", "live.com", "msn.com", "hotmail.co.uk", "live.cn"},
		SMTP: Endpoint{"smtp.office365.com", 587, StartTLS}, IMAP: imaps("outlook.office365.com"), OAuth: oauthMicrosoft, OAuthOnly: true,
		Help:        "Microsoft takes no passwords over IMAP, only OAuth. Register an application in Microsoft Entra, allow public client flows, add the redirect address http://localhost, and note its client ID; 'mayi login' then signs in. Security defaults block its code in new tenants, so use 'mayi login --browser' there. They also block SMTP AUTH, which an administrator must allow.",
		HelpChinese: "微软的 IMAP 不接受密码，只支持 OAuth。请在 Microsoft Entra 注册应用、允许公共客户端流、添加重定向地址 http://localhost 并记下客户端 ID，再运行 mayi login 登录。新租户的安全默认值会阻止设备代码登录（请用 mayi login --browser），也会阻止 SMTP AUTH（需管理员开启）。",
	}, {
		Name: "icloud", Domains: []string{"icloud.com", "me.com", "mac.com"},
		SMTP: Endpoint{"smtp.mail.me.com", 587, StartTLS}, IMAP: imaps("imap.mail.me.com"),
		Help:        "iCloud takes an app-specific password: make one under Sign-In and Security at https://account.apple.com. If IMAP refuses the login, set mail.username to the part before the @.",
		HelpChinese: "iCloud 需要 App 专用密码：请在 https://account.apple.com 的“登录与安全”中生成。若 IMAP 拒绝登录，请把 mail.username 设为 @ 之前的部分。",
	}, {
		Name: "yahoo", Domains: []string{"yahoo.com", "ymail.com", "rocketmail.com", "yahoo.co.uk"},
		SMTP: smtps("smtp.mail.yahoo.com"), IMAP: imaps("imap.mail.yahoo.com"),
		Help:        "Yahoo takes an app password: make one at https://login.yahoo.com/account/security",
		HelpChinese: "Yahoo 需要应用密码：请在 https://login.yahoo.com/account/security 生成。",
	}, {
		Name: "qq", Domains: []string{"qq.com", "foxmail.com", "vip.qq.com"},
		SMTP: smtps("smtp.qq.com"), IMAP: imaps("imap.qq.com"),
		Help:        "QQ Mail takes an authorisation code (授权码), not the QQ password. Turn on IMAP/SMTP in the account settings at https://mail.qq.com to get one. A new mailbox must wait 14 days.",
		HelpChinese: "QQ 邮箱需要授权码，而非 QQ 密码。请在 https://mail.qq.com 的账号设置中开启 IMAP/SMTP 服务并生成授权码。新邮箱需满 14 天。",
	}, netease("163", "163.com"), netease("126", "126.com"), netease("yeah", "yeah.net"), {
		Name: "aliyun", Domains: []string{"aliyun.com"},
		SMTP: smtps("smtp.aliyun.com"), IMAP: imaps("imap.aliyun.com"),
		Help:        "Aliyun Mail takes the mailbox's own password.",
		HelpChinese: "阿里邮箱使用邮箱本身的密码。",
	}, {
		Name: "feishu", Domains: []string{"feishu.cn"},
		SMTP: smtps("smtp.feishu.cn"), IMAP: imaps("imap.feishu.cn"),
		Help:        "Feishu takes a dedicated password (专用密码): make one in its mail settings, under third-party clients.",
		HelpChinese: "飞书邮箱需要专用密码：请在邮箱设置的“第三方邮箱客户端”中生成。",
	}, {
		Name: "proton", Domains: []string{"proton.me", "protonmail.com", "pm.me"},
		SMTP: Endpoint{"127.0.0.1", 1025, Plaintext}, IMAP: Endpoint{"127.0.0.1", 1143, Plaintext},
		Help:        "Proton works only through Proton Bridge, on a paid plan. Run Bridge on this machine, and use the password and ports that it shows.",
		HelpChinese: "Proton 只能通过 Proton Bridge 使用（需付费套餐）。请在本机运行 Bridge，并使用它显示的密码和端口。",
	}}
}

func smtps(host string) Endpoint { return Endpoint{Host: host, Port: 465} }
func imaps(host string) Endpoint { return Endpoint{Host: host, Port: 993} }

func netease(name, domain string) Provider {
	return Provider{
		Name: name, Domains: []string{domain},
		SMTP: smtps("smtp." + domain), IMAP: imaps("imap." + domain),
		Help:        "NetEase takes an authorisation code (授权码), not the web password. Turn on IMAP/SMTP in the settings at https://mail." + domain + " to get one.",
		HelpChinese: "网易邮箱需要授权码，而非网页登录密码。请在 https://mail." + domain + " 的设置中开启 IMAP/SMTP 服务并获取授权码。",
	}
}

// Provider recognises the mailbox's service by its IMAP server or, while that is unset or on loopback, by its address.
func (m Mail) Provider() (Provider, bool) {
	domain := m.Address[strings.LastIndex(m.Address, "@")+1:]
	for _, provider := range Providers() {
		byHost := provider.IMAP.Host == m.IMAP.Host
		if byDomain := slices.Contains(provider.Domains, domain); byDomain && m.IMAP.Host == "" || byHost && (byDomain || !isLoopback(m.IMAP.Host)) {
			return provider, true
		}
	}
	return Provider{}, false
}

// applyPreset fills what the file left unset.
func (o *OAuth) applyPreset() {
	var preset OAuth
	switch o.Provider {
	case oauthMicrosoft:
		o.Tenant = cmp.Or(o.Tenant, "common")
		base := "https://login.microsoftonline.com/" + url.PathEscape(o.Tenant) + "/oauth2/v2.0/"
		preset = OAuth{
			AuthURL: base + "authorize", DeviceURL: base + "devicecode", TokenURL: base + "token",
			Scopes: []string{"https://outlook.office.com/IMAP.AccessAsUser.All", "https://outlook.office.com/SMTP.Send", "offline_access"},
		}
	case oauthGoogle:
		// Google's device flow does not offer the mail scope.
		preset = OAuth{
			AuthURL: "https://accounts.google.com/o/oauth2/auth", TokenURL: "https://oauth2.googleapis.com/token",
			Scopes: []string{"https://mail.google.com/"},
		}
	}
	// An overridden endpoint is never paired with the preset's other way of signing in.
	if o.AuthURL+o.DeviceURL == "" {
		o.AuthURL, o.DeviceURL = preset.AuthURL, preset.DeviceURL
	}
	o.TokenURL = cmp.Or(o.TokenURL, preset.TokenURL)
	if o.Scopes == nil {
		o.Scopes = preset.Scopes
	}
}
