// The same with a register for each station.
module ring (
    input  logic       clk,
    input  logic       rst,
    input  logic       pass,
    output logic [3:0] token
);
  always_ff @(posedge clk)
    if (rst) token <= 1;
    else if (pass) token <= {token[2:0], token[3]};
endmodule
