"""The provider that a logged call went to. Where that is in doubt there is none, and the user is asked."""

import re

from snapgold.importers.logs.examples import Example

# Whoever runs another's model, or serves one under another's name.
_OTHER_HOSTS = re.compile(
    "azure|ollama|vllm|router|groq|together|fireworks|studio$|llama|hugging|sagemaker|proxy|databricks|watsonx"
    "|deepseek|mistral|compatible|foundry"
)
_VENDORS_SERVERS = re.compile(r"(?:\w+://)?[\w.-]*\b(?:openai|anthropic|googleapis|amazonaws)\.com(?:[:/].*)?")
_OPENAIS = re.compile(r"(?:ft:)?(?:gpt-(?:[3-9]|\d\d)|chatgpt-|o\d(?:-|$))")
_BEDROCKS = re.compile(r"arn:aws[\w-]*:bedrock:|(?:[a-z-]{2,6}\.)?(?:anthropic|amazon|meta|mistral|cohere|ai21)\.[a-z]")
# Gateways put the vendor before the model's name.
_PREFIX = re.compile(r"(?:(?:openai|responses|anthropic|gemini|vertex_ai|bedrock|converse|invoke|models)/)*")
_ONLY_ON_RESPONSES = re.compile(r"-(?:pro|codex|deep-research)\b")


def provider_of(example: Example) -> str:
    """Empty unless the log shows whose model it is. Many servers speak OpenAI's API, so that alone shows nothing."""
    name = example.model.strip()
    model = _PREFIX.sub("", name, count=1)
    host = f"{name.removesuffix(model)} {example.vendor}"
    if not model or (example.server and not _VENDORS_SERVERS.fullmatch(example.server)):
        return ""
    if "bedrock" in host:
        return f"bedrock:{model}"
    if _OTHER_HOSTS.search(host):
        return ""
    # Google's ADK says `gcp.vertex.agent` whichever API it calls.
    on_vertex = "-vertex" if "vertex" in host.replace("vertex.agent", "") or "aiplatform" in example.server else ""
    if _BEDROCKS.match(model):
        return f"bedrock:{model}"
    if model.startswith("claude-"):
        return f"anthropic{'-vertex' if '@' in model else on_vertex}:{model}"
    if model.startswith("gemini-"):
        return f"gemini{on_vertex}:{model}"
    if _OPENAIS.match(model):
        return f"openai{'-responses' if 'responses' in host or _needs_responses(model, example) else ''}:{model}"
    return ""


def _needs_responses(model: str, example: Example) -> bool:
    """Chat completions refuses tools from gpt-5.6 on, and from gpt-5.4 on with an effort, unless that is `none`."""
    if _ONLY_ON_RESPONSES.search(model):
        return True
    effort = example.params.get("reasoning_effort")
    refusing = r"gpt-(?:5\.[4-9]|[6-9])" if effort else r"gpt-(?:5\.[6-9]|[6-9])"
    return bool(example.request.tools and effort != "none" and re.match(refusing, model))
