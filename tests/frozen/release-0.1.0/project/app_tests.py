import os


def test_text(golden):
    assert os.environ.get("GREETING", "Good morning.") == golden(prompt="Greet the customer.")


def test_data(golden):
    assert golden(name="ticket", prompt=[{"role": "user"}]) == {"priority": "high", "tags": ["bell", "brake"]}


def test_function(golden):
    assert (lambda: "Your refund takes 5 days.") == golden(checks=[{"contains": "5 days"}])
