"""Retrieval in four model stages on LangGraph. The screening and the search run side by side."""

from pathlib import Path
from typing import TypedDict

from langchain_core.prompts import ChatPromptTemplate
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph

MODEL = ChatOpenAI(model="house-model", max_retries=0)
WRITER = ChatOpenAI(model="writer-model", max_retries=0)
POLICIES = Path(__file__).with_name("policies")


def chain(system, user, model=MODEL):
    return ChatPromptTemplate.from_messages([("system", system), ("user", user)]) | model


REWRITE = chain("Rewrite the question as a search query.", "{question}")
SCREEN = chain("Screen the message for abuse. Say safe or unsafe.", "Message: {question}")
DRAFT = chain(
    "Draft an answer from the policy alone. Give exact figures. Never guess.",
    "Policy:\n{context}\n\nQuestion: {question}",
    WRITER,
)
POLISH = chain("Polish the draft for a customer. Keep every figure.", "Draft: {draft}\nUse plain words.")


class State(TypedDict, total=False):
    question: str
    verdict: str
    query: str
    context: str
    draft: str
    answer: str


def retrieve(state):
    found = [path for path in sorted(POLICIES.glob("*.md")) if path.stem in state["query"]]
    return {"context": "\n\n".join(path.read_text() for path in found)}


def finish(state):
    return {"answer": POLISH.invoke(state).content if state["verdict"] == "safe" else "I cannot help with that."}


graph = StateGraph(State)
graph.add_node("screen", lambda state: {"verdict": SCREEN.invoke(state).content})
graph.add_node("rewrite", lambda state: {"query": REWRITE.invoke(state).content})
graph.add_node("retrieve", retrieve)
graph.add_node("draft", lambda state: {"draft": DRAFT.invoke(state).content})
graph.add_node("finish", finish)
for edge in [(START, "screen"), (START, "rewrite"), ("rewrite", "retrieve"), ("retrieve", "draft"), ("finish", END)]:
    graph.add_edge(*edge)
graph.add_edge(["screen", "draft"], "finish")
APP = graph.compile()


def answer(request):
    return APP.invoke({"question": request["prompt"]})["answer"]
