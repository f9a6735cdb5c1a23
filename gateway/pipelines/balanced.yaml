name: balanced
purpose: Hybrid search, reranked, with a cited answer.

nodes:
  - {id: intent, type: intent.classify}
  - {id: chitchat, type: intent.chitchat}
  - {id: planner, type: planner.plan}
  - {id: dense, type: dense.search}
  - {id: sparse, type: sparse.search}
  - {id: rerank, type: rerank.cross_encoder}
  - {id: answer, type: answer.compose}

edges:
  - {source: intent, target: chitchat, branch: greeting}
  - {source: intent, target: planner, branch: question}
  - {source: planner, target: dense}
  - {source: planner, target: sparse}
  - {source: dense, target: rerank}
  - {source: sparse, target: rerank}
  - {source: rerank, target: answer}

# The settings of the two stages that the compiler inserts.
join:
  weights: {dense: 1, sparse: 0.8}
evidence:
  top_k: 5
