"""From drafts to revisions. A function that takes `db` runs inside one catalog transaction."""
