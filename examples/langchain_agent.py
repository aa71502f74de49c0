"""A LangChain agent whose tool runs only if mayi allows it."""

import json
import subprocess
import sys
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.agents.middleware.human_in_the_loop import ActionRequest, Decision
from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command


def ask(call: ActionRequest) -> Decision:
    """Wait for mayi's outcome. Every failure is an exit code other than 0, and so a no."""
    request = {"summary": f"Use {call['name']}", "tool": call["name"], "arguments": call["args"], "goal": sys.argv[1]}
    done = subprocess.run(
        ["mayi", "ask", "--input", "-", "--json"], input=json.dumps(request), text=True, stdout=subprocess.PIPE, check=False
    )
    outcome = json.loads(done.stdout or "{}")
    if done.returncode == 0 and outcome["allowed"] is True:
        return {"type": "approve"}
    return {"type": "reject", "message": f"{outcome.get('reason', 'Nobody could be asked.')} {outcome.get('note', '')}"}


def create_file(name: str) -> str:
    """Create an empty file in the current folder."""
    Path(Path(name).name).touch()
    return "created"


gate = HumanInTheLoopMiddleware(interrupt_on={"create_file": True})
agent = create_agent("openai:gpt-4.1", tools=[create_file], middleware=[gate], checkpointer=InMemorySaver())
thread: RunnableConfig = {"configurable": {"thread_id": "1"}}
result = agent.invoke({"messages": [HumanMessage(sys.argv[1])]}, thread)
while "__interrupt__" in result:
    calls = result["__interrupt__"][0].value["action_requests"]
    result = agent.invoke(Command(resume={"decisions": [ask(call) for call in calls]}), thread)
print(result["messages"][-1].content)
