// Streams an answer over gRPC, then its sources: go get tool && buf generate && go mod tidy && go run . QUESTION
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	citebus "example/gen/citebus/v1"
)

func main() {
	address := cmp.Or(os.Getenv("CITEBUS_ADDRESS"), "127.0.0.1:50051")
	connection, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()

	ctx := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+os.Getenv("CITEBUS_API_KEY"))
	request := &citebus.AskRequest{Question: strings.Join(os.Args[1:], " ")}
	stream, err := citebus.NewQueryServiceClient(connection).Ask(ctx, request)
	if err != nil {
		log.Fatal(err)
	}
	for {
		event, err := stream.Recv()
		if err == io.EOF {
			break
		}
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(event.GetToken())
		for _, citation := range event.GetResult().GetCitations() {
			fmt.Printf("\n[%d] %s, %s", citation.Number, citation.Document, citation.Section)
		}
	}
	fmt.Println()
}
