name: thorough
purpose: Hybrid search that reranks 50 candidates, and answers from 10 passages.

nodes:
  - {id: intent, type: intent.classify}
  - {id: chitchat, type: intent.chitchat}
  - {id: expand, type: planner.expand_multi_query}
  - {id: planner, type: planner.plan}
  - id: retrieval
    tool: search
    settings: {top_k: 10, dense: {candidates: 200}, sparse: {candidates: 200}, rerank: {pool: 50, margin: 1}}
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
