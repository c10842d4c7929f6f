// Command simserver serves sheetsim on loopback, for trying sheetsync by hand and for replaying recorded traffic.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http"
	"time"

	"sheetsync/internal/sheetsim"
)

func main() {
	port := flag.Int("port", 8085, "the port on 127.0.0.1")
	quota := flag.Int("quota", 60, "reads and writes a minute; 0 for no limit")
	flag.Parse()

	sim := sheetsim.New()
	sim.PerMinute = *quota
	sim.Edit("scratch", func(book *sheetsim.Book) { book.AddTab("Sheet1") })
	address := fmt.Sprintf("127.0.0.1:%d", *port)
	fmt.Printf("google:\n  endpoint: http://%s\n  credentials: '%s'\n# spreadsheet: scratch\n", address,
		sheetsim.Login("http://"+address))
	server := &http.Server{Addr: address, Handler: sim, ReadHeaderTimeout: time.Minute}
	log.Fatal(server.ListenAndServe())
}
