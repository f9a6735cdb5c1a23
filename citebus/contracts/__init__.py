"""What the scan service, the gateway and the command line share about contracts."""

# The review connection that is made on first use.
FOR_REVIEW = "for-review"
