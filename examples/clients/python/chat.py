"""Asks through OpenAI's client, and reads the citations as data: python chat.py QUESTION"""

import os
import sys

from openai import OpenAI

url = os.environ.get("CITEBUS_URL", "http://127.0.0.1:8765")
client = OpenAI(base_url=f"{url}/v1", api_key=os.environ["CITEBUS_API_KEY"])

reply = client.chat.completions.create(
    model="balanced",
    messages=[{"role": "user", "content": sys.argv[1]}],
    extra_body={"citebus": {"footer": False}},
)
print(reply.choices[0].message.content)
for citation in reply.model_extra["citebus"]["citations"]:
    print("[{number}] {document}, {section}".format_map(citation))
