// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

// Its strings are markup, quotes and escape codes: </script><img src=x onerror="document.title='owned'"> ]]> &amp;
contract Awkward {
    event AssertionFailed(string why);

    string note;

    function refuse(uint256) external pure {
        revert("</script><script>document.title='owned'</script><!-- \x1b[2J\x07 \"' ]]> &lt; \\");
    }

    function write(uint256 key) external {
        note = "<b onclick=\"x\">\x1b]0;owned\x07\n\r*/ SPDX-License-Identifier: owned";
        if (key == 77) emit AssertionFailed(string.concat(note, unicode" é \u202e [a](b) {0} \"); } //\x00"));
    }
}
