def answer(request):
    return {"price": 19.9}
