from agent import refunds, stand_in


def answer(request):
    return refunds.answer(stand_in.client, request["prompt"])
