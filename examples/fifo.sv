// A synchronous FIFO. Its pointers have one bit more than an address, which tells full from empty.
// A full FIFO takes a new entry in the cycle in which it gives one up.
module fifo #(
    parameter WIDTH = 4,
    parameter DEPTH = 4   // a power of two
) (
    input  logic             clk,
    input  logic             rst,
    input  logic             push,
    input  logic [WIDTH-1:0] data_in,
    input  logic             pop,
    output logic [WIDTH-1:0] data_out,
    output logic             full,
    output logic             empty
);
  localparam BITS = $clog2(DEPTH);

  logic [WIDTH-1:0] entries[DEPTH];
  logic [BITS:0] head, tail;

  assign empty = head == tail;
  assign full = head == {~tail[BITS], tail[BITS-1:0]};
  assign data_out = entries[head[BITS-1:0]];

  wire reads = pop && !empty;
  wire writes = push && (!full || pop);

  always_ff @(posedge clk) begin
    if (writes) entries[tail[BITS-1:0]] <= data_in;
    if (rst) begin
      head <= 0;
      tail <= 0;
    end else begin
      head <= head + reads;
      tail <= tail + writes;
    end
  end

`ifdef FORMAL
  // The checker picks any one entry, and we follow it through the queue.
  (* anyseq *) logic pick;
  logic following;
  logic [WIDTH-1:0] followed;
  logic [BITS:0] ahead, count;

  wire arrives = following && pop && ahead == 0;

  always_ff @(posedge clk) begin
    count <= rst ? 0 : count + push - pop;
    if (rst || arrives) following <= 0;
    else if (following) ahead <= ahead - pop;
    else if (push && pick) begin
      following <= 1;
      followed <= data_in;
      ahead <= count - pop;
    end
  end

  initial starts_in_reset: assume (rst);

  always_ff @(posedge clk)
    if (!rst) begin
      no_overflow: assume (!(push && full && !pop));
      no_underflow: assume (!(pop && empty));

      flags_match_count: assert (empty == (count == 0) && full == (count == DEPTH));
      if (arrives) data_in_order: assert (data_out == followed);

      fills_up: cover (full);
      drains: cover (empty && count == 0 && head == DEPTH);
      streams_when_full: cover (full && push && pop);
    end
`endif
endmodule
