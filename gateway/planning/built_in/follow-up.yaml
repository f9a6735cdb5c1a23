name: follow-up
purpose: As balanced, but an LLM first makes a follow-up question stand alone.

nodes:
  - {id: intent, type: intent.classify}
  - {id: chitchat, type: intent.chitchat}
  - {id: compress, type: planner.compress}
  - {id: expand, type: planner.expand_multi_query}
  - {id: planner, type: planner.plan}
  - {id: retrieval, tool: search}
  - {id: ingest, type: gateway.ingest}
  - {id: scan, type: scan.review}
  - {id: answer, type: answer.compose}

edges:
  - {source: intent, target: chitchat, branch: greeting}
  - {source: intent, target: compress, branch: question}
  - {source: compress, target: expand}
  - {source: expand, target: planner}
  - {source: planner, target: retrieval}
  - {source: retrieval, target: answer}
  - {source: intent, target: ingest, branch: scan}
  - {source: ingest, target: scan}
  - {source: scan, target: answer}
  - {source: intent, target: compress, branch: scan_and_question}
  - {source: intent, target: ingest, branch: scan_and_question}
