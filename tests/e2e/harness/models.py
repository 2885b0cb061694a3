"""Model endpoints that play a script: each step is a tool call, and after the last comes "done"."""

import json

from harness.origin import Response


def _stream(events):
    lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Response("".join(lines), headers={"Content-Type": "text/event-stream"})


class Messages:
    """Anthropic's API. `results` is what the agent has told the model of each call."""

    def __init__(self, *steps):
        self.steps = steps
        self.results = []

    def __call__(self, request):
        asked = json.loads(request.body)
        if not asked.get("tools"):
            return self._reply(asked, None)

        blocks = [
            b for m in asked["messages"] if isinstance(m["content"], list) for b in m["content"]
        ]
        self.results = [json.dumps(block) for block in blocks if block["type"] == "tool_result"]
        done = len(self.results)
        return self._reply(asked, self.steps[done] if done < len(self.steps) else None)

    def _reply(self, asked, step):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
        if step:
            number = len(self.results)
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": step[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}

        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(self.results)}", "type": "message", "role": "assistant"}
        message |= {"model": asked["model"], "content": [], "usage": usage}
        stop = {"stop_reason": "tool_use" if step else "end_turn"}
        return _stream(
            [
                {"type": "message_start", "message": message},
                {"type": "content_block_start", "index": 0, "content_block": block},
                {"type": "content_block_delta", "index": 0, "delta": delta},
                {"type": "content_block_stop", "index": 0},
                {"type": "message_delta", "delta": stop, "usage": usage},
                {"type": "message_stop"},
            ]
        )


class Responses:
    """OpenAI's API, likewise. A step is the fields that name a function, and its arguments."""

    def __init__(self, *steps):
        self.steps = steps
        self.results = []

    def __call__(self, request):
        said = json.loads(request.body)["input"]
        self.results = [
            json.dumps(one) for one in said if one.get("type") == "function_call_output"
        ]
        done = len(self.results)

        item = {"type": "message", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": "done"}]
        if done < len(self.steps):
            function, arguments = self.steps[done]
            item = {"type": "function_call", "call_id": f"call_{done}"} | function
            item["arguments"] = json.dumps(arguments)

        response = {"id": f"resp_{done}"}
        return _stream(
            [
                {"type": "response.created", "response": response},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": response},
            ]
        )
