import anthropic


def answer(request):
    messages = [{"role": "user", "content": request["prompt"]}]
    reply = anthropic.Anthropic().messages.create(model="m", max_tokens=50, system="Be kind.", messages=messages)
    return reply.content[0].text
