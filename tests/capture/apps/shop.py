"""The prompt and tools that the agents in this folder share. None of them knows of snapgold."""

PROMPT = "You are the shop's support agent. Look an order up before you refund it."
NUMBER = {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]}


def find_order(number: int) -> str:
    """Looks up an order."""
    return f"order {number} is paid"


def refund(number: int) -> str:
    """Refunds an order."""
    return f"refunded {number}"


TOOLS = {"find_order": find_order, "refund": refund}
