package ticket

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
)

// turnTTL is how long a crashed import keeps other files out of its sequence.
const turnTTL = 15 * time.Second

// turn is one file's sole right to be imported into a sequence.
type turn struct {
	scope     engine.Scope
	file, run string
	renewed   time.Time
}

// hold takes the turn, or renews it if that is due. It is cheap enough to call for every row.
func (t *turn) hold(ctx context.Context) error {
	if time.Since(t.renewed) < turnTTL/3 {
		return nil
	}
	t.renewed = time.Now()
	_, err := t.scope.Do(ctx, ticketscript.Occupy{File: t.file, Run: t.run, TTL: turnTTL}.Step())
	return err
}

// end gives up the turn if it was asked for. Should that fail, the turn lapses.
func (t *turn) end(ctx context.Context, imported bool) {
	if !t.renewed.IsZero() {
		vacate := ticketscript.Vacate{File: t.file, Run: t.run, Complete: imported}
		_, _ = t.scope.Do(context.WithoutCancel(ctx), vacate.Step())
	}
}
