package importfile_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/alicebob/miniredis/v2"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/store"
)

func ExampleRows() {
	ctx := context.Background()
	redis, err := miniredis.Run()
	if err != nil {
		log.Panic(err)
	}
	defer redis.Close()
	st, err := store.Open(ctx, "redis://"+redis.Addr(), store.Config{})
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = st.Close() }()
	coupons, err := coupon.New(st, coupon.Config{})
	if err != nil {
		log.Panic(err)
	}
	if _, _, err := coupons.CreateCampaign(ctx, "partner", coupon.CampaignSpec{Codes: coupon.Pool}); err != nil {
		log.Panic(err)
	}

	file := strings.NewReader("no;code\n1;GIFT-0001\n2;GIFT-0002\n3;GIFT-0001\n")
	result, err := coupons.ImportCodes(ctx, importfile.Rows(file), coupon.ImportRequest{Campaign: "partner"})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Added, "added,", result.Duplicates, "repeated")
	// Output: 2 added, 1 repeated
}
