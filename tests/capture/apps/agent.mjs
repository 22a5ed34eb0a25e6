// An agent on the openai package for Node. It reads a request on standard input, and prints its answer.
import { json } from "node:stream/consumers";
import OpenAI from "openai";

const PROMPT = "You are the shop's support agent. Look an order up before you refund it.";
const parameters = { type: "object", properties: { number: { type: "integer" } }, required: ["number"] };
const tool = (name, run) => ({ type: "function", function: { name, parameters, parse: JSON.parse, function: run } });

const request = await json(process.stdin);
const runner = new OpenAI().chat.completions.runTools({
  model: "house-model",
  stream: process.argv.includes("--stream"),
  messages: [
    { role: "system", content: PROMPT },
    { role: "user", content: request.prompt },
  ],
  tools: [
    tool("find_order", ({ number }) => `order ${number} is paid`),
    tool("refund", ({ number }) => `refunded ${number}`),
  ],
});
process.stdout.write(await runner.finalContent());
