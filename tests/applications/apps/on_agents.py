"""A help desk on the OpenAI Agents SDK: a guardrail beside a lead agent, which asks two sub-agents at once."""

from pathlib import Path

from agents import (
    Agent,
    GuardrailFunctionOutput,
    InputGuardrailTripwireTriggered,
    Runner,
    function_tool,
    input_guardrail,
)

POLICIES = Path(__file__).with_name("policies")
HOUSE_RULES = "Be exact. Use your tools before you answer."


@function_tool
def read_policy(name: str) -> str:
    """Gives the text of a policy."""
    return "This policy applies in all our shops. " * 8 + (POLICIES / f"{name}.md").read_text()


@function_tool
def find_order(number: int) -> str:
    """Looks an order up."""
    return f"order {number} is paid"


@function_tool
def log_visit(desk: str) -> str:
    """Notes that a desk was asked."""
    return "noted"


screener = Agent(name="screen", instructions="Screen the message for abuse.", model="house-model")


@input_guardrail
async def screen(context, agent, message):
    verdict = (await Runner.run(screener, message)).final_output
    return GuardrailFunctionOutput(verdict, tripwire_triggered=verdict != "safe")


policies = Agent(
    name="policies",
    instructions=f"You know the policies. {HOUSE_RULES}",
    tools=[log_visit, read_policy],
    model="writer-model",
)
orders = Agent(
    name="orders",
    instructions=f"You know the orders. {HOUSE_RULES}",
    tools=[log_visit, find_order],
    model="house-model",
)
lead = Agent(
    name="lead",
    instructions="Lead the help desk. Ask both desks at once.",
    tools=[
        policies.as_tool("ask_policies", "Asks about a policy."),
        orders.as_tool("ask_orders", "Asks about an order."),
    ],
    input_guardrails=[screen],
    model="house-model",
)


async def answer(request):
    try:
        return (await Runner.run(lead, request["prompt"])).final_output
    except InputGuardrailTripwireTriggered:
        return "I cannot help with that."
