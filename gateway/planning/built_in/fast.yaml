name: fast
purpose: Hybrid search with no reranker, and a cited answer.

nodes:
  - {id: intent, type: intent.classify}
  - {id: chitchat, type: intent.chitchat}
  - {id: expand, type: planner.expand_multi_query}
  - {id: planner, type: planner.plan}
  - id: retrieval
    tool: search
    settings: {use_rerank: false, dense: {candidates: 50}, sparse: {candidates: 50}, join: {keep: 10}}
  - {id: ingest, type: gateway.ingest}
  - {id: scan, type: scan.review}
  - {id: answer, type: answer.compose}

edges:
  - {source: intent, target: chitchat, branch: greeting}
  - {source: intent, target: expand, branch: question}
  - {source: expand, target: planner}
  - {source: planner, target: retrieval}
  - {source: retrieval, target: answer}
  - {source: intent, target: ingest, branch: scan}
  - {source: ingest, target: scan}
  - {source: scan, target: answer}
  - {source: intent, target: expand, branch: scan_and_question}
  - {source: intent, target: ingest, branch: scan_and_question}
