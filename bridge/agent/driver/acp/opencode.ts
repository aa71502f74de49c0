// A plugin that has mayi judge every tool call of one run of OpenCode. Throwing stops the call, and the model reads why.
import { connect } from "node:net";

type Call = { tool: string; callID: string; args: unknown };
type Answer = { ExitCode: number; Stderr: string };
type Hooks = { "tool.execute.before": (input: Omit<Call, "args">, output: Pick<Call, "args">) => Promise<void> };

// An empty call says that the plugin has loaded.
async function ask(call: Partial<Call>): Promise<void> {
  const socket = connect(process.env.MAYI_GATE ?? "");
  socket.setEncoding("utf8").write(JSON.stringify(call));
  let text = "";
  for await (const piece of socket) text += piece;
  const answer: Answer = JSON.parse(text);
  if (answer.ExitCode !== 0) throw new Error(answer.Stderr);
}

export async function mayi(): Promise<Hooks> {
  await ask({});
  return { "tool.execute.before": ({ tool, callID }, { args }) => ask({ tool, callID, args }) };
}
