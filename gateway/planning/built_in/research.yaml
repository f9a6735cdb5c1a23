name: research
purpose: From a topic to a literature report, with every statement traced to a sentence.

# One call for each paper that the LLM reads, and one each for expansion, synthesis and gaps.
limits: {llm_calls: 100}

nodes:
  - {id: query_understanding, type: research.query_understanding}
  - {id: query_expansion, type: research.query_expansion}
  - {id: retrieval, type: research.retrieval}
  - {id: deduplication, type: research.deduplication}
  - {id: ranking, type: research.ranking}
  - {id: relevance_scoring, type: research.relevance_scoring}
  - {id: clustering, type: research.clustering}
  - {id: synthesis, type: research.synthesis}
  - {id: gap_analysis, type: research.gap_analysis}
  - {id: citation_export, type: research.citation_export}
  - {id: report_generation, type: research.report_generation}
