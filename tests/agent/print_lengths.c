/* Reads instructions in hexadecimal, one to a line, and prints those whose length the agent's
 * decoder gets wrong. */
#include "instruction.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    for (char line[128]; fgets(line, sizeof line, stdin);) {
        uint8_t code[sizeof line] = {0};
        size_t size = 0;
        for (char *next = line; *next != '\n';) code[size++] = (uint8_t)strtoul(next, &next, 16);
        zp_instruction decoded;
        if (!zp_instruction_decode(code, code + sizeof code, &decoded) ||
            decoded.size_bytes != size)
            printf("%s", line);
    }
}
