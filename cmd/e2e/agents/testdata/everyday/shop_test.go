package shop

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"example.com/price"
)

func TestPrice(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, price.Price) }))
	defer server.Close()
	response, err := http.Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if err := os.WriteFile("go.out", body, 0o600); err != nil {
		t.Fatal(err)
	}
}
