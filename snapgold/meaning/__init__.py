"""Tells another answer from other words. Nothing here calls a model or touches a file.

What all the stored samples say is what the case is committed to. Each new output keeps that, or says something else:

    values.py    the form, JSON's keys and values, calls, citations and cells, which must stay exactly so
    code.py      code and SQL, apart from layout and the names that they make up
    answers.py   the final answer of a reasoned reply, whose steps may differ
                 (conclusions.py finds it, and explanations.py reads the rest)
    prose.py     all other text, claim by claim, apart from the suite's new habits
                 (claims.py reads them, sides.py counts them, arrangement.py sees them trade places)

habits.py learns those habits. Each comparison yields `Difference`s, certain or not, and `Agreement`s.
verdict.py makes `changed` of any certain difference, `same` of agreement without any difference, and `unclear` of the
rest. judge.py words the question for a second model.
"""
