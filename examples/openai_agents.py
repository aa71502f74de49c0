"""An OpenAI Agents SDK agent whose tool runs only if mayi allows it."""

import json
import subprocess
import sys
from pathlib import Path

from agents import Agent, Runner, function_tool


def ask(tool: str, arguments: str) -> bool:
    """Wait for mayi's outcome. Every failure is an exit code other than 0, and so a no."""
    request = {"summary": f"Use {tool}", "tool": tool, "arguments": json.loads(arguments), "goal": sys.argv[1]}
    done = subprocess.run(
        ["mayi", "ask", "--input", "-", "--json"], input=json.dumps(request), text=True, stdout=subprocess.PIPE, check=False
    )
    return done.returncode == 0 and json.loads(done.stdout)["allowed"] is True


@function_tool(needs_approval=True)
def create_file(name: str) -> str:
    """Create an empty file in the current folder."""
    Path(Path(name).name).touch()
    return "created"


agent = Agent(name="helper", model="gpt-5.5", tools=[create_file])
result = Runner.run_sync(agent, sys.argv[1])
while result.interruptions:
    state = result.to_state()
    for call in result.interruptions:
        if ask(call.name or "unknown", call.arguments or "{}"):
            state.approve(call)
        else:
            state.reject(call)
    result = Runner.run_sync(agent, state)
print(result.final_output)
