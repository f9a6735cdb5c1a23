"""From a topic to queries, and from papers to what they say."""
