// Streams an answer through OpenAI's client, then its sources: npm install && npx tsx ask.ts QUESTION
import OpenAI from "openai";

type Citation = { number: number; document: string; section: string };
type Chunk = OpenAI.ChatCompletionChunk & { citebus?: { citations: Citation[] } };

const url = process.env.CITEBUS_URL ?? "http://127.0.0.1:8765";
const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: process.env.CITEBUS_API_KEY ?? "" });

const stream: AsyncIterable<Chunk> = await client.chat.completions.create({
  model: "balanced",
  messages: [{ role: "user", content: process.argv[2] }],
  stream: true,
  ...{ citebus: { footer: false } }, // Spread, since OpenAI's types don't know this field.
});

for await (const chunk of stream) {
  process.stdout.write(chunk.choices[0].delta.content ?? "");
  for (const { number, document, section } of chunk.citebus?.citations ?? []) {
    process.stdout.write(`\n[${number}] ${document}, ${section}`);
  }
}
console.log();
