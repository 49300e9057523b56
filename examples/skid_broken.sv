// skid.sv with a fault: a sender that goes on offering words during a stall overwrites the one
// that waits in the spare register.
module skid #(
    parameter WIDTH = 8
) (
    input  logic             clk,
    input  logic             rst,
    input  logic             in_valid,
    output logic             in_ready,
    input  logic [WIDTH-1:0] in_data,
    output logic             out_valid,
    input  logic             out_ready,
    output logic [WIDTH-1:0] out_data
);
  logic [WIDTH-1:0] spare;

  wire takes = in_valid && in_ready;
  wire gives = out_valid && out_ready;
  wire stalls = out_valid && !out_ready;

  always_ff @(posedge clk) begin
    if (in_valid) spare <= in_data;
    if (!stalls) out_data <= in_ready ? in_data : spare;
    out_valid <= !rst && (stalls || !in_ready || in_valid);
    in_ready  <= rst || !stalls || (in_ready && !in_valid);
  end

`ifdef FORMAL
  default clocking @(posedge clk); endclocking
  default disable iff (rst);

  property passes_on;
    logic [WIDTH-1:0] word;
    (takes, word = in_data) |-> ##[1:5] gives && out_data == word;
  endproperty

  initial starts_in_reset: assume (rst);
  short_stalls: assume property (out_valid |-> ##[0:2] out_ready);

  holds_still: assert property (stalls |=> out_valid && $stable(out_data));
  soon_ready: assert property (in_valid |-> ##[0:2] in_ready);
  nothing_lost: assert property (passes_on);
  skids: cover property (takes && stalls ##1 gives [->2]);
`endif
endmodule
