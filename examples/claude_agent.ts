// A Claude Agent SDK agent that asks mayi wherever it would ask its user.
import { execFile } from "node:child_process";
import { query, type CanUseTool } from "@anthropic-ai/claude-agent-sdk";

interface Outcome {
  allowed: boolean;
  stop: boolean;
  reason: string;
  note: string;
}

const goal = process.argv[2] ?? "Say hello";

// Every failure is an exit code other than 0, and so a no. Aborting withdraws the request.
function ask(request: object, signal: AbortSignal): Promise<Outcome> {
  return new Promise((resolve) => {
    const mayi = execFile("mayi", ["ask", "--input", "-", "--json"], { signal, maxBuffer: 16 << 20 }, (error, stdout) => {
      try {
        const outcome = JSON.parse(stdout) as Outcome;
        resolve({ ...outcome, allowed: outcome.allowed && !error });
      } catch {
        resolve({ allowed: false, stop: false, reason: "Nobody could be asked.", note: "" });
      }
    });
    mayi.stdin?.on("error", () => {}).end(JSON.stringify(request));
  });
}

const canUseTool: CanUseTool = async (tool, input, { signal }) => {
  const command = tool === "Bash" ? input.command : undefined;
  const outcome = await ask({ summary: `Use ${tool}`, tool, command, arguments: input, goal }, signal);
  return outcome.allowed
    ? { behavior: "allow", updatedInput: input }
    : { behavior: "deny", message: `${outcome.reason} ${outcome.note}`, interrupt: outcome.stop };
};

for await (const message of query({ prompt: goal, options: { canUseTool, permissionMode: "default" } })) {
  if (message.type === "result" && message.subtype === "success") console.log(message.result);
}
