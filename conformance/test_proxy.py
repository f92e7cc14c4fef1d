"""OpenAI's Python SDK against the proxy. python_test.go starts the servers and runs this."""

import os
import unittest
import urllib.request

import openai
import pydantic

QUESTION = "What is 9 + 9?"
MESSAGES = [{"role": "user", "content": QUESTION}]
TEXT = "So the answer is 18."
JSON = '{"total":18,"unit":"pens"}'
ONCE = {"mirror": {"method": "cot"}}


class Order(pydantic.BaseModel):
    total: int
    unit: str


ORDER = Order(total=18, unit="pens")
TOOLS = [openai.pydantic_function_tool(Order, name="record")]

# Strict validation holds every response to the SDK's own types. Its retries stay on.
client = openai.OpenAI(
    base_url=os.environ["PROXY_URL"],
    api_key=os.environ["PROXY_KEY"],
    timeout=60,
    _strict_response_validation=True,
)


def reset():
    """Starts the stand-in afresh, and returns how many calls it had taken."""
    with urllib.request.urlopen(os.environ["UPSTREAM_URL"] + "/reset", data=b"") as response:
        return int(response.read())


class Case(unittest.TestCase):
    def setUp(self):
        reset()

    def check_vote(self, result, usage, answer):
        calls = reset()
        self.assertEqual((result["answer"], result["reflections"]), (answer, 1))
        self.assertTrue(0.5 < result["confidence"] < 1, result)
        self.assertEqual((result["usage"]["calls"], usage.total_tokens), (calls, 10 * calls))


class Chat(Case):
    def both_ways(self, answer, **params):
        """Yields the choice and the result of a vote, whole and then streamed."""
        whole = client.chat.completions.parse(model="mirror", messages=MESSAGES, **params)
        self.check_vote(whole.mirror, whole.usage, answer)
        yield whole.choices[0], whole.mirror

        with client.chat.completions.stream(
            model="mirror", messages=MESSAGES, stream_options={"include_usage": True}, **params
        ) as stream:
            last = [event.chunk for event in stream if event.type == "chunk"][-1]
            final = stream.get_final_completion()
        self.check_vote(last.mirror, final.usage, answer)
        yield final.choices[0], last.mirror

    def test_text(self):
        for choice, _ in self.both_ways("18"):
            self.assertEqual((choice.message.content, choice.finish_reason), (TEXT, "stop"))

    def test_schema(self):
        for choice, result in self.both_ways(JSON, response_format=Order):
            self.assertEqual(choice.message.parsed, ORDER)
            self.assertEqual(result["fields"]["/unit"], 1)
            self.assertLess(result["fields"]["/total"], 1)

    def test_tools(self):
        for choice, _ in self.both_ways(f'[{{"arguments":{JSON},"name":"record"}}]', tools=TOOLS):
            [call] = choice.message.tool_calls
            self.assertEqual((call.function.name, call.function.parsed_arguments), ("record", ORDER))
            self.assertEqual(choice.finish_reason, "tool_calls")

    def test_tool_result(self):
        first = client.chat.completions.create(model="mirror", messages=MESSAGES, tools=TOOLS).choices[0].message
        result = {"role": "tool", "tool_call_id": first.tool_calls[0].id, "content": "Recorded."}
        second = client.chat.completions.create(model="mirror", messages=[*MESSAGES, first, result], tools=TOOLS)
        self.assertEqual((second.choices[0].message.content, second.choices[0].finish_reason), (TEXT, "stop"))

    def test_plain_stream(self):
        chunks = list(client.chat.completions.create(model="mirror", messages=MESSAGES, stream=True))
        self.assertEqual("".join(chunk.choices[0].delta.content or "" for chunk in chunks), TEXT)
        self.assertEqual(chunks[-1].mirror["answer"], "18")

    def test_other_models(self):
        self.assertLessEqual({"mirror", "plain"}, {model.id for model in client.models.list()})
        self.assertEqual(client.models.retrieve("mirror").id, "mirror")
        chunks = client.chat.completions.create(model="plain", messages=MESSAGES, stream=True)
        self.assertEqual([chunk.choices[0].delta.content for chunk in chunks], ["Hel", "lo"])


class Responses(Case):
    def both_ways(self, answer, **params):
        """Yields the response of a vote, whole and then streamed."""
        whole = client.responses.parse(model="mirror", input=QUESTION, **params)
        self.check_vote(whole.mirror, whole.usage, answer)
        yield whole

        with client.responses.stream(model="mirror", input=MESSAGES, instructions="Be brief.", **params) as stream:
            text = "".join(event.delta for event in stream if event.type == "response.output_text.delta")
            final = stream.get_final_response()
        self.check_vote(final.mirror, final.usage, answer)
        self.assertEqual(text, final.output_text)
        yield final

    def test_text(self):
        for response in self.both_ways("18"):
            self.assertEqual((response.output_text, response.status), (TEXT, "completed"))

    def test_schema(self):
        for response in self.both_ways(JSON, text_format=Order):
            self.assertEqual(response.output_parsed, ORDER)

    def test_output_as_history(self):
        first = client.responses.create(model="mirror", input=MESSAGES)
        second = client.responses.create(model="mirror", input=[*MESSAGES, *first.output, *MESSAGES])
        self.assertEqual(second.output_text, TEXT)


class Errors(Case):
    def test_wrong_key(self):
        with self.assertRaises(openai.AuthenticationError):
            client.with_options(api_key="wrong").chat.completions.create(model="mirror", messages=MESSAGES)

    def test_no_vote_can_serve_it(self):
        with self.assertRaises(openai.BadRequestError) as raised:
            client.chat.completions.create(model="mirror", messages=MESSAGES, n=2)
        self.assertEqual(raised.exception.param, "n")
        with self.assertRaises(openai.BadRequestError) as raised:
            client.responses.create(model="mirror", input=QUESTION, previous_response_id="resp_1")
        self.assertEqual(raised.exception.param, "previous_response_id")

    def test_failed_vote_is_not_repeated(self):
        for stream in (False, True):
            with self.assertRaisesRegex(openai.InternalServerError, "out of order"):
                client.chat.completions.create(model="mirror/broken", messages=MESSAGES, stream=stream, extra_body=ONCE)
            with self.assertRaisesRegex(openai.InternalServerError, "out of order"):
                client.responses.create(model="mirror/broken", input=QUESTION, stream=stream, extra_body=ONCE)
            self.assertEqual(reset(), 2)

    def test_failure_after_a_stream_began(self):
        slow = {"model": "mirror/slow-broken", "stream": True, "extra_body": ONCE}
        for stream in (
            client.chat.completions.create(messages=MESSAGES, **slow),
            client.responses.create(input=QUESTION, **slow),
        ):
            with self.assertRaisesRegex(openai.APIError, "out of order"):
                list(stream)
        self.assertEqual(reset(), 2)


if __name__ == "__main__":
    unittest.main()
