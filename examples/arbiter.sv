// A round-robin arbiter for a shared bus. The owner keeps the bus until it signals `done`; the
// search for the next owner then starts just after it.
module arbiter #(
    parameter CLIENTS = 4
) (
    input  logic               clk,
    input  logic               rst,
    input  logic [CLIENTS-1:0] request,
    input  logic               done,
    output logic [CLIENTS-1:0] grant
);
  // The clients after the last owner, who go first.
  logic [CLIENTS-1:0] favoured;

  wire [CLIENTS-1:0] candidates = |(request & favoured) ? request & favoured : request;
  wire [CLIENTS-1:0] winner = candidates & -candidates;
  wire busy = |grant;

  always_ff @(posedge clk)
    if (rst) begin
      grant <= 0;
      favoured <= '1;
    end else if (busy) begin
      if (done) grant <= 0;
    end else if (|request) begin
      grant <= winner;
      favoured <= ~(winner | (winner - 1));
    end

`ifdef FORMAL
  logic started = 0;
  always_ff @(posedge clk) started <= 1;

  always_ff @(posedge clk) begin
    resets_once: assume (rst == !started);
    if (started) begin
      if (busy) owner_finishes: assume property (s_eventually done);
      one_owner: assert ((grant & (grant - 1)) == 0);
      last_beats_all: cover (grant[CLIENTS-1] && &$past(request));
    end
  end

  for (genvar i = 0; i < CLIENTS; i++) begin : client
    client_rules rules (.clk, .rst, .request(request[i]), .grant(grant[i]), .done);
  end
`endif
endmodule

`ifdef FORMAL
// What one client promises, and what it is promised.
module client_rules (
    input logic clk, rst, request, grant, done
);
  logic waited, owned;

  always_ff @(posedge clk) begin
    waited <= !rst && request && !grant;
    owned <= !rst && grant && !done;
    if (!rst) begin
      if (waited) keeps_asking: assume (request);
      no_surprise: assert (owned ? grant : waited || !grant);
      if (request) served: assert property (s_eventually grant);
    end
  end
endmodule
`endif
