package engine

import (
	"fmt"
	"strings"
	"time"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// phrases writes reasons. An agent reads them, so each gives the cause and what to do next.
type phrases struct{ language config.Language }

func (p phrases) pick(english, chinese string) string {
	if p.language == config.Chinese {
		return chinese
	}
	return english
}

// aside is a server's own words, if there are any.
func aside(cause string) string {
	if cause == "" {
		return ""
	}
	return " (" + cause + ")"
}

func (p phrases) planTier() string {
	return p.pick(
		"The plan tier allows no actions. Write the plan down instead, or have the tier raised to workspace.",
		"plan 档位不允许执行操作。请改为写下计划，或请人把档位提升到 workspace。")
}

func (p phrases) fullTier() string {
	return p.pick("The full tier needs no approval.", "full 档位无需审批。")
}

func (p phrases) deniedByRule(rule string) string {
	return fmt.Sprintf(p.pick(
		"Denied by the rule %s. Asking again will not help: do the task another way, or ask to have the rule changed.",
		"被规则 %s 拒绝。再次请求也不会通过：请换一种做法，或请人修改规则。"), rule)
}

func (p phrases) allowedByRule(rule string) string {
	return fmt.Sprintf(p.pick("Allowed by the rule %s.", "规则 %s 已允许。"), rule)
}

func (p phrases) granted(grant *store.Grant) string {
	return fmt.Sprintf(p.pick(
		"Covered by grant %[1]s: %[2]s said \"always\" for this tool in this session.",
		"已有授权 %[1]s：%[2]s 对本会话中的此工具回复过“一直同意”。"), grant.ID, grant.GrantedBy)
}

func (p phrases) wouldAsk(panel config.Panel, rule string) string {
	if len(panel.Approvers) == 0 {
		return p.noApprover()
	}
	reason := fmt.Sprintf(p.pick("Would mail %s; %d must allow.", "将发邮件给 %s，需要 %d 人同意。"), strings.Join(panel.Approvers, ", "), panel.Quorum)
	if rule != "" {
		reason += fmt.Sprintf(p.pick(" The rule %s asks every time, so \"always\" counts as once.", "规则 %s 要求每次都询问，“一直同意”只算一次。"), rule)
	}
	return reason
}

func (p phrases) approved(who string) string {
	return fmt.Sprintf(p.pick("Approved by %s.", "%s 已同意。"), who)
}

func (p phrases) answered(who string) string {
	return fmt.Sprintf(p.pick("Answered by %s. The answer is in the note, and permits no action.", "%s 已回答。答案见备注，它不构成任何操作的许可。"), who)
}

func (p phrases) refused(who string) string {
	return fmt.Sprintf(p.pick(
		"Refused by %s. Do not try the same thing again; follow their note if there is one.",
		"%s 已拒绝。请勿重试同一操作；如有备注，请按备注行事。"), who)
}

func (p phrases) unclear(who, why string) string {
	return fmt.Sprintf(p.pick(
		"The reply from %s was unclear; ask again. It was not a plain yes%s, so it denies. Read their note first.",
		"%s 的回复不明确，请再问一次。它不是明确的同意%s，因此按拒绝处理。请先阅读备注。"), who, aside(why))
}

func (p phrases) stopped(who string) string {
	return fmt.Sprintf(p.pick(
		"%s told this session to stop. Stop working, and ask for nothing more.",
		"%s 要求本会话停止。请停止工作，不要再发起请求。"), who)
}

func (p phrases) withdrawn(by string) string {
	return fmt.Sprintf(p.pick(
		"Withdrawn by %s before anyone decided. Ask again if it is still needed.",
		"在有人决定之前，请求已被 %s 撤回。如仍需要，请重新请求。"), by)
}

func (p phrases) sessionEnded() string {
	return p.pick(
		"The session ended before anyone decided. Ask again if it is still needed.",
		"在有人决定之前，会话已结束。如仍需要，请重新请求。")
}

func (p phrases) keyRemoved() string {
	return p.pick(
		"The key that asked was removed from the daemon's settings. Ask the operator for a new one.",
		"发起请求的密钥已从配置中移除。请向管理员索取新密钥。")
}

func (p phrases) noApprover() string {
	return p.pick(
		"Nobody could be asked: no approver is configured. Asking again will not help until the operator sets approvers.",
		"无人可问：没有配置审批人。在管理员设置 approvers 之前，重试没有用。")
}

func (p phrases) loginRefused(cause string) string {
	return fmt.Sprintf(p.pick(
		"Nobody could be asked: the mail server refuses the inbox login%s. Asking again will not help until the operator repairs it; `mayi doctor` says how.",
		"无人可问：邮件服务器拒绝了收件箱登录%s。在管理员修复之前重试没有用，可运行 `mayi doctor` 排查。"), aside(cause))
}

func (p phrases) uncheckedReply(approver string) string {
	return fmt.Sprintf(p.pick(
		"A reply came from %s, but DNS kept failing, so its signature could not be checked. Ask again later.",
		"收到了 %s 的回复，但 DNS 持续故障，无法验证其签名。请稍后再试。"), approver)
}

func (p phrases) inboxDown(cause string) string {
	return fmt.Sprintf(p.pick(
		"Nobody could be asked: the inbox cannot be read%s, so no reply would be heard. Nobody refused; ask again later.",
		"无人可问：收件箱无法读取%s，收不到回复。没有人拒绝，请稍后再试。"), aside(cause))
}

func (p phrases) unreachableForGood(causes []string) string {
	return fmt.Sprintf(p.pick(
		"Too few approvers can be reached%s. Asking again will not help until the operator repairs the address, the mail account or the quorum.",
		"能联系到的审批人不足%s。在管理员修正地址、邮箱账号或所需人数之前，重试没有用。"), aside(strings.Join(causes, "; ")))
}

func (p phrases) unreachableForNow(causes []string) string {
	return fmt.Sprintf(p.pick(
		"The mail could not be sent%s. Nobody refused; ask again later.",
		"邮件未能发出%s。没有人拒绝，请稍后再试。"), aside(strings.Join(causes, "; ")))
}

func (p phrases) expiredUnsent(cause string) string {
	return fmt.Sprintf(p.pick(
		"The deadline passed before the mail went out to enough approvers%s. Nobody refused; ask again later, or with a longer timeout.",
		"邮件还没发给足够的审批人就已到期%s。没有人拒绝，请稍后再试，或加长等待时间。"), aside(cause))
}

func (p phrases) expiredUnread(cause string) string {
	return fmt.Sprintf(p.pick(
		"The inbox could not be read at the deadline%s, so a reply may have been missed. Ask again later.",
		"到期时收件箱无法读取%s，可能漏掉了回复。请稍后再试。"), aside(cause))
}

func (p phrases) timedOut(after time.Duration, allowing []string, quorum int) string {
	next := p.pick(" Silence denies: go on without this, or ask again later.", "不回复即拒绝：请跳过此操作，或稍后再问。")
	if len(allowing) > 0 {
		return fmt.Sprintf(p.pick("Only %[2]d of the %[3]d approvers needed said yes within %[1]s.", "%[1]s 内只有 %[2]d 人同意，需要 %[3]d 人。"),
			after, len(allowing), quorum) + next
	}
	return fmt.Sprintf(p.pick("Nobody answered within %s.", "%s 内无人回复。"), after) + next
}

func (p phrases) repliesIgnored(count int, why string) string {
	if count == 1 {
		return fmt.Sprintf(p.pick("One reply came but did not count: %s.", "收到 1 封回复，但未被采纳：%s。"), why)
	}
	return fmt.Sprintf(p.pick("%d replies came but did not count; the last because %s.", "收到 %d 封回复，但均未被采纳；最后一封的原因：%s。"), count, why)
}
