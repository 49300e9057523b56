// A three-stage core: decode, execute, write back. Decode reads the registers, and takes newer
// values from the two instructions ahead of it. Register 0 is always zero.
//
// An instruction is {operation, destination, source A, source B}, two bits each.
localparam logic [1:0] ADD = 0, XOR = 1, NAND = 2, LOAD = 3;

module alu #(parameter WIDTH = 2) (
    input  logic [1:0]       operation,
    input  logic [WIDTH-1:0] a, b, immediate,
    output logic [WIDTH-1:0] result
);
  always_comb
    case (operation)
      ADD:  result = a + b;
      XOR:  result = a ^ b;
      NAND: result = ~(a & b);
      LOAD: result = immediate;
    endcase
endmodule

module pipeline #(parameter WIDTH = 2) (
    input  logic             clk,
    input  logic             rst,
    input  logic             valid,
    input  logic [7:0]       instruction,
    input  logic [WIDTH-1:0] immediate,
    output logic             retire,
    output logic [1:0]       retire_to,
    output logic [WIDTH-1:0] retire_value
);
  wire [1:0] operation, destination, source_a, source_b;
  assign {operation, destination, source_a, source_b} = instruction;

  logic [WIDTH-1:0] registers[4];

  logic execute;
  logic [1:0] execute_operation, execute_to;
  logic [WIDTH-1:0] execute_a, execute_b, execute_immediate, result;

  alu #(WIDTH) unit (execute_operation, execute_a, execute_b, execute_immediate, result);

  // The younger of the two instructions ahead has the last word.
  function automatic [WIDTH-1:0] operand(input [1:0] source);
    if (source == 0) operand = 0;
    else if (execute && execute_to == source) operand = result;
    else if (retire && retire_to == source) operand = retire_value;
    else operand = registers[source];
  endfunction

  always_ff @(posedge clk) begin
    execute <= valid && !rst;
    execute_operation <= operation;
    execute_to <= destination;
    execute_a <= operand(source_a);
    execute_b <= operand(source_b);
    execute_immediate <= immediate;

    retire <= execute && !rst;
    retire_to <= execute_to;
    retire_value <= result;

    if (rst) for (int i = 0; i < 4; i++) registers[i] <= 0;
    else if (retire) registers[retire_to] <= retire_value;
  end

`ifdef FORMAL
  // The reference completes each instruction in one cycle. Its answers wait two more for the core's.
  logic [WIDTH-1:0] reference[4];
  logic [WIDTH-1:0] answer;
  logic [1:0] issued;

  alu #(WIDTH) model (operation, reference[source_a], reference[source_b], immediate, answer);

  always_ff @(posedge clk) begin
    issued <= rst ? 2'b00 : {issued[0], valid};
    if (rst) for (int i = 0; i < 4; i++) reference[i] <= 0;
    else if (valid && destination != 0) reference[destination] <= answer;
  end

  initial starts_in_reset: assume (rst);

  always_ff @(posedge clk)
    if (rst) begin
      idle_in_reset: assume (!valid);
    end else begin
      retires_on_time: assert (retire == issued[1]);
      if (retire) begin
        right_register: assert (retire_to == $past(destination, 2));
        right_value: assert (retire_value == $past(answer, 2));
      end
      double_hazard: cover (valid && execute && retire && source_a != 0 &&
                            execute_to == source_a && retire_to == source_a);
    end
`endif
endmodule
