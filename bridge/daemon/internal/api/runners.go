package api

import "github.com/mayi/mayi/bridge/wire"

func (s *Server) sync(x *exchange) error {
	wait, err := waitOf(x)
	if err != nil {
		return err
	}
	sync, err := decode[wire.Sync](x, lenient) // a runner may be newer than its daemon
	if err != nil {
		return err
	}
	hold, stop := s.hold(x, min(wait, wire.LongestSync))
	defer stop()
	orders, err := s.service.Sync(x.ctx(), hold, x.caller, x.r.PathValue("runner_id"), sync)
	return x.answer(wire.Orders{Orders: orders}, err)
}
