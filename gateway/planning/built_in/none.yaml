name: none
purpose: Talks to the LLM, and searches nothing.

nodes:
  - {id: chat, type: answer.chat}
