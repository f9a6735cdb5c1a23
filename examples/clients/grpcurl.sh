#!/bin/sh
# Lists the services, then searches and asks. Reflection gives grpcurl the protos.
set -eu
address=${CITEBUS_ADDRESS:-127.0.0.1:50051}

call() {
    # grpcurl expands the key itself, which keeps it out of the list of processes.
    grpcurl -plaintext -expand-headers -H 'authorization: Bearer ${CITEBUS_API_KEY}' -d "$2" "$address" "citebus.v1.$1"
}

grpcurl -plaintext "$address" list
call QueryService/Search '{"query": "hotel limit", "options": {"top_k": 1}}'
call QueryService/Ask '{"question": "What is the hotel limit?"}'
