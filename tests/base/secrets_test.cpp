#include "base/secrets.h"

#include <algorithm>

#include "common/checks.h"
#include "common/property.h"
#include "support/llm/test_environment.h"

namespace iosage::testing::secrets_test {
namespace {

/// Tokens are put together from this, so that no scanner takes the tests for a leak.
std::string random_text(std::size_t length) {
    std::string text;
    while (text.size() < length) {
        text += "a1B2c3D4";
    }
    return text.substr(0, length);
}

class Secrets : public ::testing::Test {
protected:
    /// In each form, "@@" stands for the secret.
    static void expect_removed(const std::string& secret, const std::vector<std::string>& forms) {
        for (const std::string& form : forms) {
            const RedactedText cleaned = remove_secrets("a=1\n" + replace_all(form, "@@", secret) + "\r\nb=2\n");
            EXPECT_EQ(cleaned.text, "a=1\n" + replace_all(form, "@@", "<removed>") + "\r\nb=2\n");
            EXPECT_EQ(cleaned.removed, 1U) << form;
            EXPECT_EQ(remove_secrets(cleaned.text).removed, 0U) << form;
        }
    }

    TestEnvironment environment;
};

std::vector<std::string> lines_of(std::string_view text) {
    const std::vector<std::string_view> lines = split(trim(text), '\n');
    return {lines.begin(), lines.end()};
}

TEST_F(Secrets, AreRemovedFromAssignments) {
    expect_removed("hunter2", lines_of(R"-(
export WANDB_API_KEY=@@
export KEY="@@" # mine
DB_PASS=@@ srun ./app
PGPASSWORD='@@'; psql
MYSQL_PWD=@@
SSHPASS=@@
API_TOKEN_2=@@
AWS_SECRET_ACCESS_KEY=@@
MY_CREDENTIALS=@@
#SBATCH --export=ALL,HF_TOKEN=@@,N=4
: ${TOKEN:=@@}
echo "${TOKEN:-@@}"
setenv MY_TOKEN @@
set password = "@@"
API_KEY ?= @@
 &db user = 'me', db_password = '@@', port = 1 /
 passwd(1) = "@@",
secret = @@ ; INI
Server=db;Pwd=@@;Port=1
{"user": "me", "apiKey": "@@", "n": 1}
-d "{\"password\": \"@@\"}"
  - access-token: @@ # YAML
db: {user: me, password: @@}
# old password: @@
api_keys = ["@@"]
token = """@@"""
<password>@@</password>
<db user="me" password="@@"/>
<parameter key="SecretKey" value="@@"/>
<name>fs.s3a.secret.key</name> <value>@@</value>
{"name": "API_KEY", "value": "@@"}
os.environ["HF_TOKEN"] = "@@"
token = os.getenv("HF_TOKEN", "@@")
login(token='@@', n=1)
password: str = r"@@"
if password == "@@":
const char password[32] = "@@";
#define API_KEY "@@"
setenv("API_KEY", "@@", 1);
machine host login me password @@
)-"));
    expect_removed("two words", {"password = @@", "password=@@", "password: @@", "PASS='@@'", "password: |\n  @@",
                                 "- name: DB_PASSWORD\n  value: @@", "<token>\n  @@\n</token>"});
    expect_removed(R"(a\"b)", {R"("password": "@@", "n": "1")"});
    expect_removed("$ecret''s", {"password = '@@'"});
    expect_removed("123", {"PASSWORD=@@"});
    expect_removed(random_text(5000), {"TOKEN=@@", "key: \"@@\""});
}

TEST_F(Secrets, AreRemovedFromCommandsHeadersAndUrls) {
    expect_removed("hunter2", lines_of(R"-(
tool --password @@ --fast
tool --token=@@ input
tool --api-key "@@"
run(["tool", "--token", "@@"])
wandb login @@
srun wandb login --relogin @@ && train
sshpass -p @@ ssh -p 22 host
/usr/bin/sshpass -p'@@' scp a b
curl -s -u me:@@ https://host.test
curl --user "me:@@" https://host.test
x=$(curl -su me:@@ https://host.test)
docker login -u me -p @@ host.test
mysql -u me -p@@ db
curl -H "Authorization: Bearer @@" https://host.test
curl -H 'x-api-key: @@' https://host.test
Authorization: Basic @@
headers = {"Authorization": "token @@"}
git clone https://me:@@@host.test/repo
wget "https://host.test/a?n=1&access_token=@@&m=2"
)-"));
    expect_removed("hunter2", {"tool --token \\\n  @@", "curl \\\n  -u me:@@"});
    expect_removed(random_text(40),
                   {"https://@@@host.test", "https://host.test?key=@@", "# Bearer @@", "TOKEN_PROD=@@"});
}

TEST_F(Secrets, KnownShapesAreRemovedAnywhere) {
    for (const std::string prefix :
         {"sk-", "sk-ant-api03-", "ghp_", "github_pat_", "glpat-", "hf_", "AKIA", "AIza", "xoxb-", "eyJ"}) {
        expect_removed(prefix + random_text(36), {"# was @@.", "./app @@ 4", "API_KEY=@@", "x='@@'"});
    }
}

TEST_F(Secrets, APrivateKeyLeavesItsLines) {
    const std::string label = std::string("RSA PRIVATE") + " KEY-----";
    const std::string start = "-----BEGIN " + label + "\r\n" + random_text(64) + "\r\nAA==";
    EXPECT_EQ(remove_secrets("a\n" + start + "\r\n-----END " + label + "\nb").text, "a\n<removed>\r\n\r\n\r\n\nb");
    EXPECT_EQ(remove_secrets(start + "\nsrun app\n").text, "<removed>\r\n\r\n\nsrun app\n");
    expect_removed("-----BEGIN " + label + "\\nAA==\\n-----END " + label, {R"({"pem": "@@\n"})"});
}

TEST_F(Secrets, ValuesFromTheEnvironmentAreRemovedAnywhere) {
    environment.set("OPENAI_API_KEY", "plain-words");
    environment.set("VLLM_API_KEY", "app");
    environment.set("GOOGLE_APPLICATION_CREDENTIALS", "/home/me/file");
    expect_removed("plain-words", {"./app @@ /home/me/file"});
}

TEST_F(Secrets, OrdinarySettingsStay) {
    for (const std::string& line : lines_of(R"-(
<parameter key="NumAggregators" value="4"/>
<parameter key="BurstBufferPath" value="/mnt/bb2"/>
- key: StripeSize
max_tokens = 512
tokenizer: bert
eos_token = "</s>"
pad_token: PAD
passes = 3
pass = 2
bypass_cache = always
high_pass = 0.125
sort_key=time
sorted(files, key=len)
keyword = fast
cd $PWD
apptainer exec -B $PWD:/work -B ${PWD}:/data image.sif
PWD=/scratch/me
TOKEN=$(cat ~/.token)
TOKEN=`cat ~/.token`
export HF_TOKEN="$MY_TOKEN"
: ${TOKEN:?not set}
PASSWORD=$1
TOKEN= srun ./app
export API_KEY=
password = ""
password: {{ vault_password }}
PASSWORD_FILE=pw.txt
GOOGLE_APPLICATION_CREDENTIALS=/home/me/cred.json
use_auth_token = True
token = os.environ["HF_TOKEN"]
login(token=args.token)
char* key = getenv("API_KEY");
def login(token: str, n: int):
read -s -p "Password: " answer
# the second pass: write the restart file
tool --password-stdin --token --verbose
tool --token $TOKEN
curl -u "me:$PASSWORD" -H "Authorization: Bearer $TOKEN" https://host.test:8443/a@b
wandb login
wandb login && train
sshpass -e ssh -p 22 host
docker run -p 80:80 image
mysql -p database
srun -p debug -u ./app
git clone ssh://git@host.test/repo
pip install sk-learn-baseline-for-run-2 hf_transfer
export MPICH_MPIIO_HINTS="*:romio_cb_write=enable:cb_nodes=8"
MPI_Info_set(info, "striping_factor", "16");
commit = 8dfe90b36b8951f785bb577758d9921c3d1aa0bc
-----BEGIN CERTIFICATE-----
)-")) {
        EXPECT_EQ(remove_secrets(line + "\nnext line\n").text, line + "\nnext line\n");
    }
}

// Quadratic work on these would take minutes.
TEST_F(Secrets, OneLongLineIsNoTrouble) {
    for (const std::string piece :
         {"key=", "token=$a", "key:\"", "--key ", "<key ", "sk-", "://", "curl -u ", "key=["}) {
        std::string text;
        while (text.size() < 128 * KiB) {
            text += piece;
        }
        EXPECT_THAT(remove_secrets(text).text, Not(IsEmpty()));
    }
}

PROPERTY(SecretsInAnyText, LeaveItsLines) {
    const auto piece = rc::gen::elementOf(std::vector<std::string>{
        "password", "KEY", "--token", "value", "Bearer", "curl",   "-u", "wandb login", "x", "=",  ":",
        " ",        "\n",  "\r",      "\"",    "'",      "\"\"\"", "\\", "<",           ">", "</", "[",
        "(",        "|",   "${",      "://",   "@",      ","});
    const std::string text = join(*rc::gen::container<std::vector<std::string>>(piece), "");
    const RedactedText cleaned = remove_secrets(text);
    RC_ASSERT(std::ranges::count(cleaned.text, '\n') == std::ranges::count(text, '\n'));
    RC_ASSERT((cleaned.removed == 0) == (cleaned.text == text));
}

TEST_F(Secrets, AreRemovedFromTheCommandsOfTransferAndDatabaseTools) {
    expect_removed("hunter2", lines_of(R"-(
wget "https://host.test/f?sig=@@&se=1"
lftp -u name,@@ host.test
iinit @@
mc alias set s3 https://host.test name @@
openssl enc -d -aes256 -k @@ -in x
unzip -P @@ x.zip
7z x -p@@ x.7z
sqlplus name/@@@db
smbclient //h/s -U name%@@
)-"));
}

TEST_F(Secrets, InACommandLineReachToTheEndOfTheirWord) {
    for (const std::string secret : {"hunter2", "ab;cd", "ab(cd)", "$ecret1", "it's", "a\"b#c", "[x]y"}) {
        for (const std::string form :
             {"./app --password=@@ in.dat", "./app --api-key @@ -n 4", "env DB_PASS=@@ ./app"}) {
            EXPECT_EQ(command_without_secrets(replace_all(form, "@@", secret)), replace_all(form, "@@", "<removed>"));
        }
    }
}

TEST_F(Secrets, LeaveAProgramAndItsOrdinaryArguments) {
    environment.set("DEPLOY_TOKEN", "simulation");
    for (const std::string command :
         {"/opt/simulation -n 4", "ior -a POSIX -k -t 1m -o out", "sort --key 2 in.txt", "app --key-file ./k --pass 2",
          "python train.py --max-tokens 512 --tokenizer bert", "sh -c tool --token $TOKEN; ls"}) {
        EXPECT_EQ(command_without_secrets(command), command);
    }
}

} // namespace
} // namespace iosage::testing::secrets_test
