"""What an agent did before its final text: two runs lined up, compared, and described as facts."""
