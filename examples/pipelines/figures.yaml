# Needs examples/custom_tool.py to be running.
name: figures
purpose: For questions about amounts and periods.

nodes:
  - {id: search, type: gateway.retrieve, settings: {top_k: 3}}
  - {id: figures, type: house.prefer_figures}
  - {id: answer, type: answer.compose}
