import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** An OpenAI-compatible server that says its script, and then either ends or waits to be hung up on. */
export async function startChatServer() {
  const state = { script: [] as string[], hangs: false, hungUp: false, asked: "" };
  const server = createServer((request, response) => {
    state.asked = "";
    request.on("data", (piece) => (state.asked += piece));
    request.on("end", () => {
      const send = (choice: object) =>
        response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
      response.setHeader("content-type", "text/event-stream");
      state.script.forEach((content) => send({ delta: { content } }));
      if (state.hangs) return response.on("close", () => (state.hungUp = true));
      send({ delta: {}, finish_reason: "stop" });
      response.end("data: [DONE]\n\n");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { state, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, stop: () => server.close() };
}
