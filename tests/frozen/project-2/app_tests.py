def test_value(golden):
    assert golden(prompt="Greet the customer.") == "Good morning."


def test_function(golden):
    assert (lambda: "Your refund takes 5 days.") == golden
