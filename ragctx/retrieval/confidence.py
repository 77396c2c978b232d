def confidence(query, ranked, rarity, reranker) -> float:
    return 1.0
