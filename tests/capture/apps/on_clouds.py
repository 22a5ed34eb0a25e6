"""The shop's agent on Bedrock, on Gemini's Interactions API, and on plain HTTP. Run as a program, it uses boto3."""

import json
import os
import sys

from shop import NUMBER, PROMPT, TOOLS

MODEL = "us.house.model-v1:0"
CLAUDE_TOOLS = [{"name": name, "description": tool.__doc__, "input_schema": NUMBER} for name, tool in TOOLS.items()]


def bedrock_client():
    import boto3

    # Credentials that only the code has.
    keys = "CODESOWNKEY", os.environ["AWS_SECRET_ACCESS_KEY"], os.environ.get("AWS_SESSION_TOKEN")
    return boto3.Session(*keys).client("bedrock-runtime", "us-east-1")


def conversing(request, ask):
    specs = [
        {"name": name, "description": tool.__doc__, "inputSchema": {"json": NUMBER}} for name, tool in TOOLS.items()
    ]
    settings = {
        "modelId": MODEL,
        "system": [{"text": PROMPT}],
        "toolConfig": {"tools": [{"toolSpec": s} for s in specs]},
    }
    messages = [{"role": "user", "content": [{"text": request["prompt"]}]}]
    while True:
        reply = ask(messages=messages, **settings)
        message = reply["output"]["message"]
        uses = [block["toolUse"] for block in message["content"] if "toolUse" in block]
        if not uses:
            return reply
        results = [{"toolUseId": u["toolUseId"], "content": [{"text": TOOLS[u["name"]](**u["input"])}]} for u in uses]
        messages += [message, {"role": "user", "content": [{"toolResult": result} for result in results]}]


def converse(request):
    return conversing(request, bedrock_client().converse)


def converse_stream(request):
    client = bedrock_client()

    def ask(**settings):
        use, text = None, ""
        for event in client.converse_stream(**settings)["stream"]:
            use = event.get("contentBlockStart", {}).get("start", {}).get("toolUse", use)
            delta = event.get("contentBlockDelta", {}).get("delta", {})
            text += delta.get("text", "") + delta.get("toolUse", {}).get("input", "")
        block = {"toolUse": use | {"input": json.loads(text)}} if use else {"text": text}
        return {"output": {"message": {"role": "assistant", "content": [block]}}}

    return conversing(request, ask)["output"]["message"]["content"][0]["text"]


def asking_claude(request, ask):
    messages = [{"role": "user", "content": request["prompt"]}]
    while True:
        content = ask(max_tokens=200, system=PROMPT, tools=CLAUDE_TOOLS, messages=messages)["content"]
        uses = [block for block in content if block["type"] == "tool_use"]
        if not uses:
            return content[0]["text"]
        results = [
            {"type": "tool_result", "tool_use_id": use["id"], "content": TOOLS[use["name"]](**use["input"])}
            for use in uses
        ]
        messages += [{"role": "assistant", "content": content}, {"role": "user", "content": results}]


def invoke_model(request):
    client = bedrock_client()

    def ask(**body):
        content = json.dumps({**body, "anthropic_version": "2026-10-21"})
        return json.load(client.invoke_model(modelId=MODEL, body=content)["body"])

    return asking_claude(request, ask)


def anthropic_bedrock(request):
    import anthropic

    messages = anthropic.AnthropicBedrock(open_telemetry=False).messages
    return asking_claude(request, lambda **body: messages.create(model=MODEL, **body).to_dict())


def anthropic_bedrock_stream(request):
    import anthropic

    messages = anthropic.AnthropicBedrock(open_telemetry=False).messages

    def ask(**body):
        with messages.stream(model=MODEL, **body) as stream:
            blocks = stream.get_final_message().content
        return {"content": [block.model_dump(include={"type", "text", "id", "name", "input"}) for block in blocks]}

    return asking_claude(request, ask)


def posting(request, post):
    url, headers = f"{os.environ['ANTHROPIC_BASE_URL']}/v1/messages", {"anthropic-version": "2026-10-21"}
    return asking_claude(request, lambda **body: post(url, json={"model": MODEL, **body}, headers=headers).json())


def on_requests(request):
    import requests

    return posting(request, requests.post)


def on_urllib3(request):
    import urllib3

    return posting(request, lambda url, **more: urllib3.PoolManager().request("POST", url, **more))


def interacting(request, ask):
    tools = [
        {"type": "function", "name": name, "description": t.__doc__, "parameters": NUMBER} for name, t in TOOLS.items()
    ]
    steps = [{"type": "user_input", "content": [{"type": "text", "text": request["prompt"]}]}]
    while True:
        reply, call = ask(model=MODEL, input=steps, system_instruction=PROMPT, tools=tools, store=False)
        if not call:
            return reply
        result = TOOLS[call["name"]](**call["arguments"])
        steps += [call, {"type": "function_result", "call_id": call["id"], "result": result}]


def interactions(request):
    from google import genai

    def ask(**body):
        reply = client.interactions.create(**body)
        return reply, next((step.model_dump() for step in reply.steps if step.type == "function_call"), None)

    with genai.Client() as client:
        return interacting(request, ask)


def interactions_stream(request):
    from google import genai

    def ask(**body):
        step, text = None, ""
        for event in client.interactions.create(**body, stream=True):
            if event.event_type == "step.start":
                step = event.step
            elif event.event_type == "step.delta":
                text += event.delta.text if event.delta.type == "text" else event.delta.arguments
        return text, step.model_dump() | {"arguments": json.loads(text)} if step.type == "function_call" else None

    with genai.Client() as client:
        return interacting(request, ask)


if __name__ == "__main__":
    import boto3

    client = bedrock_client() if "--own-key" in sys.argv else boto3.client("bedrock-runtime", "us-east-1")
    print(conversing(json.load(sys.stdin), client.converse)["output"]["message"]["content"][0]["text"], end="")
