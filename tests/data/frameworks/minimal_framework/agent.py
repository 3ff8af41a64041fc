"""A tool-calling loop on the OpenAI client, with no error handling."""

import json

from openai import OpenAI
from pydantic import TypeAdapter


class Conversation:
    def __init__(self, instructions, tools, *, base_url, api_key, model, timeout):
        self.client, self.model = OpenAI(base_url=base_url, api_key=api_key, timeout=timeout), model
        self.tools = {tool.__name__: tool for tool in tools}
        self.schemas = [
            {"type": "function", "function": {"name": name, "parameters": TypeAdapter(tool).json_schema()}}
            for name, tool in self.tools.items()
        ]
        self.messages = [{"role": "system", "content": instructions}]

    def run_turn(self, question):
        self.messages.append({"role": "user", "content": question})
        while True:
            reply = self.client.chat.completions.create(model=self.model, messages=self.messages, tools=self.schemas)
            self.messages.append(message := reply.choices[0].message)
            if not message.tool_calls:
                return message.content
            for call in message.tool_calls:
                result = self.tools[call.function.name](**json.loads(call.function.arguments))
                self.messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
