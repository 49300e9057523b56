// Passes a token round four stations, and keeps its place as a number.
module ring (
    input  logic       clk,
    input  logic       rst,
    input  logic       pass,
    output logic [3:0] token
);
  logic [1:0] place;

  always_ff @(posedge clk) place <= rst ? 0 : place + pass;
  assign token = 4'b1 << place;
endmodule
